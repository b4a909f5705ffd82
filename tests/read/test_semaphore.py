import asyncio

from webseam.read._workers.semaphore import FairSemaphore


async def test_another_site_waits_for_one_job_at_most():
    semaphore, order = FairSemaphore(1), []

    async def job(site):
        async with semaphore.turn(site):
            order.append(site)
            await asyncio.sleep(0)

    await asyncio.gather(*map(job, "aaaabcb"))
    assert "".join(order) == "abcabaa"


async def test_a_cancelled_waiter_loses_no_turn():
    semaphore, gate = FairSemaphore(1), asyncio.Event()

    async def job():
        async with semaphore.turn("a"):
            await gate.wait()

    first, *waiting = [asyncio.create_task(job()) for _ in range(4)]
    await asyncio.sleep(0)
    waiting[0].cancel()
    gate.set()
    await first
    waiting[1].cancel()  # It has just been given the turn.
    await waiting[2]
    await asyncio.wait_for(job(), 30)
    assert [task.cancelled() for task in waiting] == [True, True, False]
