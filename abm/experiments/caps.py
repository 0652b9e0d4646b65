"""One cap on rounds for protocols that are compared."""

from abm.runner import Job

LEAST_CAP = 100


def shared_cap(jobs: list[Job]) -> int:
    """The highest cap that any protocol would give itself on the first seed, so that none fails for being slow."""
    caps = [LEAST_CAP]
    for job in jobs:
        model = job.model(job.scenario.seed)
        caps.append(model.max_rounds)
        model.release()
    return max(caps)
