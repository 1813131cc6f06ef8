import os
import sys
from contextlib import suppress

import psutil
import pytest

PRINT_WALKS = "print(toy.walks().position.values.tolist())"


def printed(runs):
    return f"{runs.position.values.tolist()}\n"


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_two_workers_give_the_same_numbers_quietly_and_stay_for_the_next_study(toy, lab):
    code = f"{PRINT_WALKS}; toy.walks(2, seed=1); toy.walks(4, seed=2); toy.walks(seed=3)"
    process = lab.start(code, INFANTLIB_WORKERS="2")
    out, err = process.communicate()
    assert len({pid for pid, _ in lab.chunks()} - {process.pid}) in (1, 2)
    assert (out, err) == (printed(toy.walks()), "")


def test_a_killed_build_leaves_no_workers_and_resumes(toy, lab):
    lab.hold.touch()
    build = lab.start(PRINT_WALKS, INFANTLIB_WORKERS="2")
    lab.wait_until(lambda: len(lab.chunks()) == 4 and len(list(lab.cache.glob("*.chunk"))) == 2)
    children = psutil.Process(build.pid).children(recursive=True)
    build.kill()
    build.wait()
    assert len(children) >= 2
    lab.wait_until(lambda: not any(map(alive, children)))
    lab.hold.unlink()
    resumed = lab.python(PRINT_WALKS, INFANTLIB_REUSE="1")
    assert len(lab.chunks()) == 4 + 2
    assert resumed == printed(toy.walks())


def test_two_processes_share_a_cache(toy, lab):
    lab.hold.touch()
    both = [lab.start(f"toy.walks(); {PRINT_WALKS}") for _ in range(2)]
    lab.wait_until(lambda: len(lab.chunks()) == 2 * 3)
    lab.hold.unlink()
    outputs = [lab.finish(process) for process in both]
    assert len(lab.chunks()) == 2 * 4
    assert outputs == [printed(toy.walks())] * 2


def test_chapters_of_one_build_share_chunks(lab):
    assert lab.python(PRINT_WALKS, INFANTLIB_BUILD="a") == lab.python(PRINT_WALKS, INFANTLIB_BUILD="a")
    assert len(lab.chunks()) == 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress(lab):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    lab.python("toy.walks(); import sys; print('end', file=sys.stderr)", stderr=terminal)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "simulating" in shown
    assert "0/8" in shown
