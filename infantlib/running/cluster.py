"""A Dask cluster as a joblib back end.

joblib's own Dask back end does not suit long runs: it gives up on workers that queue for over ten seconds, runs the
jobs at home if the cluster has one thread, and waits for ever on a job that the scheduler has abandoned.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import joblib

from infantlib.settings import SettingError

CONNECT_SECONDS = 5.0


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Send joblib's work to the cluster of the scheduler at ``address``."""
    client = _connect(address)
    with client, joblib.parallel_config(_Backend(client), n_jobs=-1):
        if not client.nthreads():
            logging.getLogger(__name__).warning("The cluster at %s has no workers yet. Waiting for them.", address)
        yield


def _connect(address: str) -> Any:
    try:
        from distributed import Client, Security
    except ModuleNotFoundError:
        raise SettingError(f"scheduler = {address!r} needs Dask: pip install 'dask[distributed]'.") from None
    security: Any = Security()  # from Dask's own configuration
    with suppress(ValueError):  # there is no current client
        if (current := Client.current()).scheduler and current.scheduler.address == address:
            security = current.security
    if address.startswith("tls://") and not (security.tls_ca_file and security.tls_client_cert):
        raise SettingError(
            f"scheduler = {address!r} needs TLS certificates. Run the study inside `with Client(cluster):`, "
            "or name their files in Dask's configuration, under distributed.comm.tls."
        )
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False, security=security)
    except (OSError, ValueError, RuntimeError) as error:
        raise SettingError(
            f"scheduler = {address!r}: no Dask scheduler answers there ({error}). Allowed: a running scheduler's "
            "address, as tcp://host:port or, with its certificates, tls://host:port; or None to run on this machine."
        ) from None


class _Backend(joblib.ParallelBackendBase):
    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self._client = client

    def effective_n_jobs(self, n_jobs: int) -> int:
        return 2  # any number above 1: every job is handed over at once, and the scheduler shares them out

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None] | None = None) -> Any:
        future = self._client.submit(func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        try:
            return future.result()
        finally:
            future.release()
