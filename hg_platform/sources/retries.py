"""The one policy for trying again."""

import logging

from tenacity import RetryCallState, retry, retry_if_exception_type, stop_after_attempt

from hg_platform.sources.files import TransientError

ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 120.0

log = logging.getLogger(__name__)


def _pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, TransientError)
    doubling = FIRST_PAUSE_SECONDS * 2 ** (state.attempt_number - 1)
    return min(max(doubling, error.retry_after), LONGEST_PAUSE_SECONDS)


def _announce(state: RetryCallState) -> None:
    log.warning(
        "%s Trying again in %.0f s.", state.outcome and state.outcome.exception(), state.upcoming_sleep
    )


retried = retry(
    retry=retry_if_exception_type(TransientError),
    stop=stop_after_attempt(ATTEMPTS),
    wait=_pause,
    before_sleep=_announce,
    reraise=True,
)
