import socket
import subprocess

import psutil
import pytest

from infantlib.running import cluster, workers
from infantlib.running.chunks import Cohort
from infantlib.running.fingerprint import fingerprint, versions
from infantlib.running.jobs import plan
from infantlib.settings import SettingError

ON_A_CLUSTER = """
    import pathlib
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        print(toy.walks(16, scheduler=cluster.scheduler_address).position.values.tolist())
        pathlib.Path("hold").touch()
        stalled = [toy.Cohort(toy.Walk(), 16, first=20)]
        print(toy.run(toy.WALKS, stalled, scheduler=cluster.scheduler_address).position.values.tolist())
"""


def test_a_cluster_gives_the_same_numbers_also_when_a_worker_is_killed(toy, lab):
    expected = toy.walks(16), toy.run(toy.WALKS, [Cohort(toy.Walk(), 16, first=20)])
    before = len(lab.chunks())
    client = lab.start(ON_A_CLUSTER)
    lab.wait_until(lambda: len(lab.chunks()) >= before + 8 + 2 or client.poll() is not None)
    assert client.poll() is None, client.stderr.read()
    # Each worker has two threads, and still runs one chunk at a time.
    [(victim, _), (survivor, _)] = lab.chunks()[before + 8 :]
    assert len({victim, survivor, client.pid}) == 3
    psutil.Process(victim).kill()
    lab.hold.unlink()
    assert lab.finish(client).splitlines() == [str(runs.position.values.tolist()) for runs in expected]
    assert len(lab.chunks()) > before + 16


@pytest.mark.slow
def test_a_job_that_the_scheduler_gives_up_on_is_an_error(lab):
    lab.python("""
        import os, dask, joblib
        from distributed import KilledWorker, LocalCluster
        from infantlib.running.cluster import cluster

        dask.config.set({"distributed.scheduler.allowed-failures": 0})
        with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as one:
            try:
                with cluster(one.scheduler_address):
                    list(joblib.Parallel(return_as="generator_unordered")([joblib.delayed(os._exit)(1)]))
            except KilledWorker:
                open("reported", "w").close()
    """)
    assert (lab.folder / "reported").exists()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "tpc://127.0.0.1:{port}", "127.0.0.1:port"])
def test_a_bad_address_gets_one_line(toy, monkeypatch, address):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(SettingError, match=r"^scheduler = .* no Dask scheduler answers .* Allowed: .*$"):
            toy.walks(scheduler=address.format(port=closed.getsockname()[1]))


def test_a_worker_with_other_code_or_libraries_refuses(toy):
    [job] = plan(toy.WALKS, [Cohort(toy.Walk(), 1)], 0, "cpu")
    with pytest.raises(RuntimeError, match="other infantlib code"):
        workers._work(0, job, "another digest", versions(), {})
    with pytest.raises(RuntimeError, match=r"has numpy .* this process 0\.0"):
        workers._work(0, job, fingerprint(job.modules), versions() | {"numpy": "0.0"}, {})


def test_a_tls_cluster_takes_certificates_from_the_current_client_or_the_configuration(toy, lab):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(request.split(), cwd=lab.folder, check=True, capture_output=True)
    refusal, *positions = lab.python("""
        import dask
        from distributed import Client, LocalCluster, Security
        from infantlib.settings import SettingError

        files = {"distributed.comm.tls.ca-file": "cert.pem"}
        for role in ("client", "scheduler", "worker"):
            files |= {f"distributed.comm.tls.{role}.{kind}": f"{kind}.pem" for kind in ("cert", "key")}
        with dask.config.set(files):
            security = Security(require_encryption=True)
        with LocalCluster(n_workers=1, security=security, host="127.0.0.1", dashboard_address="127.0.0.1:0") as secure:
            try:
                toy.walks(scheduler=secure.scheduler_address)
            except SettingError as error:
                print(error)
            with Client(secure):
                print(toy.walks(2, 0, secure.scheduler_address).position.values.tolist())
            with dask.config.set(files):
                print(toy.walks(2, 1, secure.scheduler_address).position.values.tolist())
    """).splitlines()
    assert "needs TLS certificates" in refusal
    assert positions == [str(toy.walks(2, seed).position.values.tolist()) for seed in (0, 1)]
