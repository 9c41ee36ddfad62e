"""The annotators by name, and which need which. It imports none of them."""

from collections.abc import Collection

from hermes.errors import UsageError

ANNOTATORS = {
    "times": "hermes_nlp.times.annotator:TimeAnnotator",
    "linking": "hermes_nlp.linking.annotator:LinkAnnotator",
    "sentiment": "hermes_nlp.sentiment.annotator:SentimentAnnotator",
    "topics": "hermes_nlp.topics.annotator:TopicAnnotator",
    "facts": "hermes_nlp.facts.annotator:FactAnnotator",
}
"""In the order in which they run."""
TASKS = (*ANNOTATORS, "stories")

_REQUIRES = {"sentiment": ("linking",), "facts": ("times", "linking"), "stories": ("linking",)}


def with_requirements(tasks: Collection[str]) -> set[str]:
    if unknown := [task for task in tasks if task not in TASKS]:
        raise UsageError(f"There is no annotator called {unknown[0]!r}. Choose from {', '.join(TASKS)}.")
    return {name for task in tasks for name in (task, *_REQUIRES.get(task, ()))}
