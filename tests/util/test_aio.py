import threading

from searchport.util.aio import compute


async def test_only_work_on_much_text_leaves_the_event_loop():
    assert await compute(threading.get_ident, chars=200_000) == threading.get_ident()
    assert await compute(threading.get_ident, chars=200_001) != threading.get_ident()
