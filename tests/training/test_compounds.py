import gzip
import json

from tests.training.rebuilding import needs, run_script


def test_nouns_are_told_from_names_and_other_words(tmp_path):
    text = "Heute meldet der Hafen, dass Ansa den Hafen verlässt und Ansa die Gebühren meldet."
    names = [{"start": at, "end": at + 4, "type": "PER"} for at in (text.index("Ansa"), text.rindex("Ansa"))]
    rows = [{"text": text, "language": "de", "entities": names}, {"text": "the the the port", "language": "en"}]
    for file in needs("compounds"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))
    run_script("compounds", tmp_path, "--out", tmp_path)
    counted = dict(line.split() for line in (tmp_path / "de.v1.txt").read_text("utf-8").splitlines())
    assert counted.keys() == {"Hafen", "Gebuhren", "meldet", "der", "dass", "den", "verlasst", "und", "die"}
    assert counted["Hafen"] > counted["Gebuhren"]
