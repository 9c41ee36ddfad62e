"""The command, the API and the library behind the same few verbs. A refusal is raised as ``RefusedError``."""

import json
from pathlib import Path

import msgspec
from click.testing import CliRunner

from hermes.errors import HermesError
from hermes_cli.main import hermes as hermes_group


class RefusedError(Exception):
    pass


class Command:
    def call(self, *arguments, stdin=None):
        self.result = CliRunner().invoke(hermes_group, list(arguments), input=stdin, catch_exceptions=False)
        if "Error: " in self.result.stderr:
            raise RefusedError(self.result.stderr)
        return [json.loads(line) for line in self.result.stdout.splitlines() if line.startswith("{")]

    def push(self, rows, collection):
        Path("rows.json").write_text(json.dumps(rows))
        self.call("push", "--wait", "--collection", collection, "rows.json")

    def annotate(self, row):
        if not (found := self.call("annotate", stdin=json.dumps(row))):
            raise RefusedError(self.result.stderr)
        return found[0]

    def explain(self, document_id):
        return self.call("explain", document_id, "--json")

    def search(self, query):
        return [each["id"] for each in self.call("search", query, "--json")], self.result.stderr

    def ask(self, question, within, asked):
        return self.call("ask", question, "--in", within, *(["--asked", asked] if asked else []), "--json")[0]

    def nearest(self, query):
        self.call("search", query, "--json")
        return self.result.stderr

    def get(self, document_id):
        return self.call("show", document_id, "--json")[0]

    def export(self, query):
        return self.call("export", query)

    def delete(self, query):
        self.call("delete", query, "--yes")

    def move(self, query, collection):
        self.call("move", query, "--to", collection, "--yes")

    def replay(self, query):
        self.call("replay", query)

    def status(self):
        return self.call("status", "--json")[0]

    def audit(self):
        return self.call("audit", "--json")

    def failures(self):
        return self.call("failed", "--json")

    def retry_failures(self):
        self.call("failed", "--retry")

    def clear_failures(self):
        self.call("failed", "--clear")

    def correct(self, name, entity):
        self.call("entity", *(["link", name, entity] if entity else ["block", name]))

    def sources(self):
        return self.call("source", "list", "--json")

    def add_source(self, url):
        self.call("source", "add", url)

    def remove_source(self, source_id):
        self.call("source", "remove", source_id)

    def alerts(self):
        return self.call("alert", "list", "--json")

    def add_alert(self, query):
        self.call("alert", "add", query)

    def edit_alert(self, alert_id, change):
        options = [word for name in ("query", "name") if name in change for word in (f"--{name}", change[name])]
        for channel in change.get("add_channels", ()):
            options += filter(None, [f"--{channel['kind']}", channel.get("target")])
        options += [word for number in change.get("remove_channels", ()) for word in ("--drop", str(number))]
        options += [
            word for number, url in change.get("targets", {}).items() for word in ("--target", str(number), url)
        ]
        if "briefing" in change:
            options += ["--briefing", " ".join((change["briefing"] or {"at": "off"}).values())]
        return self.call("alert", "edit", alert_id, *options, "--json")[0]

    def briefings(self, alert_id):
        return self.call("alert", "briefing", alert_id, "--json")

    def remove_alert(self, alert_id):
        self.call("alert", "remove", alert_id)

    def watchlists(self):
        return {each["name"]: each["entities"] for each in self.call("watchlist", "list", "--json")}

    def import_watchlist(self, name, table):
        Path("list.csv").write_bytes(table)
        self.call("watchlist", "add", name, "--file", "list.csv")

    def remove_watchlist(self, name):
        self.call("watchlist", "remove", name)

    def check_watchlist(self, name):
        return self.call("watchlist", "check", name, "--json")

    def resolve(self, *names):
        return self.call("entity", "resolve", *names, "--json")

    def merge(self, party, other):
        self.call("entity", "merge", party, other)

    def attach(self, party, other):
        self.call("entity", "attach", party, other)

    def separate(self, party, other):
        self.call("entity", "separate", party, other)

    def ties(self):
        return self.call("entity", "ties", "--json")

    def screen(self, names, watchlist=None, query="", during=None):
        options = {"--list": watchlist, "--in": query, "--during": during, "--format": "json"}
        return self.call("screen", *names, *(word for pair in options.items() if pair[1] for word in pair))[0]

    def judge(self, verdict, finding, whole_matter=False):
        self.call("verdict", verdict, finding, *["--matter"] * whole_matter)


class Api:
    def __init__(self, client):
        self.client = client

    def call(self, method, path, json=None, content=None, **parameters):
        response = self.client.request(method, f"/api/{path}", params=parameters, json=json, content=content)
        if response.is_error:
            raise RefusedError(f"{response.status_code} {response.json()['error']}")
        return response.text if path == "export" else response.json()

    def push(self, rows, collection):
        self.call("POST", "documents", rows, wait=True, collection=collection, name="rows.json")

    def annotate(self, row):
        return self.call("POST", "annotate", row)

    def explain(self, document_id):
        return self.call("GET", f"documents/{document_id}/links")

    def search(self, query):
        page = self.call("GET", "search", q=query)
        return [card["id"] for card in page["results"]], page["warning"] or ""

    def ask(self, question, within, asked):
        return self.call("GET", "ask", question=question, asked=asked, **{"in": within})

    def nearest(self, query):
        return str(self.call("GET", "search", q=query)["passages"])

    def get(self, document_id):
        return self.call("GET", f"documents/{document_id}")

    def export(self, query):
        return list(map(json.loads, self.call("GET", "export", q=query).splitlines()))

    def delete(self, query):
        self.call("DELETE", "documents", q=query)

    def move(self, query, collection):
        self.call("POST", "move", q=query, to=collection)

    def replay(self, query):
        self.call("POST", "replay", q=query, wait=True)

    def status(self):
        return self.call("GET", "status")

    def audit(self):
        return self.call("GET", "audit")

    def failures(self):
        return self.call("GET", "failed")

    def retry_failures(self):
        self.call("POST", "failed/retry")

    def clear_failures(self):
        self.call("DELETE", "failed")

    def correct(self, name, entity):
        self.call("POST", "corrections", {"name": name, "entity": entity})

    def sources(self):
        return self.call("GET", "sources")

    def add_source(self, url):
        self.call("POST", "sources", {"url": url})

    def remove_source(self, source_id):
        self.call("DELETE", f"sources/{source_id}")

    def alerts(self):
        return self.call("GET", "alerts")

    def add_alert(self, query):
        self.call("POST", "alerts", {"query": query})

    def edit_alert(self, alert_id, change):
        return self.call("PATCH", f"alerts/{alert_id}", change)

    def briefings(self, alert_id):
        return self.call("GET", f"alerts/{alert_id}/briefings")

    def remove_alert(self, alert_id):
        self.call("DELETE", f"alerts/{alert_id}")

    def watchlists(self):
        return {each["name"]: each["entities"] for each in self.call("GET", "watchlists")}

    def import_watchlist(self, name, table):
        self.call("POST", f"watchlists/{name}/import", content=table)

    def remove_watchlist(self, name):
        self.call("DELETE", f"watchlists/{name}")

    def check_watchlist(self, name):
        return self.call("GET", f"watchlists/{name}/check")

    def resolve(self, *names):
        return self.call("GET", "entities/resolve", name=names)

    def merge(self, party, other):
        self.call("POST", "entities/merge", {"party": party, "others": [other]})

    def attach(self, party, other):
        self.call("POST", "entities/attach", {"party": party, "others": [other]})

    def separate(self, party, other):
        self.call("DELETE", "entities/ties", party=party, other=other)

    def ties(self):
        return self.call("GET", "entities/ties")

    def screen(self, names, watchlist=None, query="", during=None):
        given = {"name": names, "list": watchlist, "q": query, "during": during}
        return self.call("GET", "screen", **{name: value for name, value in given.items() if value})

    def judge(self, verdict, finding, whole_matter=False):
        self.call("POST", "verdicts", {"verdict": verdict, "findings": [finding], "whole_matter": whole_matter})


class Library:
    def __init__(self, hermes, caplog):
        self.verbs = {
            "push": lambda rows, collection: hermes.push(rows=rows, collection=collection),
            "annotate": lambda row: hermes.annotate(**row),
            "explain": lambda document_id: hermes.explain(hermes.get(document_id)),
            "search": lambda query: ([each.id for each in hermes.search(query)], caplog.text),
            "ask": hermes.ask,
            "nearest": lambda query: str(hermes.search(query).passages),
            "get": hermes.get,
            "export": lambda query: list(hermes.export(query)),
            "delete": hermes.delete,
            "move": hermes.move,
            "replay": hermes.replay,
            "status": hermes.status,
            "audit": hermes.audit,
            "failures": hermes.failures.all,
            "retry_failures": hermes.failures.retry,
            "clear_failures": hermes.failures.clear,
            "correct": hermes.entities.correct,
            "sources": hermes.sources.all,
            "add_source": hermes.sources.add,
            "remove_source": hermes.sources.remove,
            "alerts": hermes.alerts.all,
            "add_alert": hermes.alerts.add,
            "edit_alert": lambda alert_id, change: hermes.alerts.edit(alert_id, **change),
            "briefings": hermes.alerts.briefings,
            "remove_alert": hermes.alerts.remove,
            "watchlists": hermes.watchlists.all,
            "import_watchlist": lambda name, table: hermes.watchlists.add(name, table=table),
            "remove_watchlist": hermes.watchlists.remove,
            "check_watchlist": hermes.watchlists.check,
            "resolve": hermes.entities.resolve,
            "merge": hermes.entities.merge,
            "attach": hermes.entities.attach,
            "separate": hermes.entities.separate,
            "ties": hermes.entities.ties,
            "screen": lambda names, watchlist=None, query="", during=None: hermes.screen(
                *names, watchlist=watchlist, query=query, during=during
            ),
            "judge": lambda verdict, finding, whole=False: hermes.judge(verdict, finding, whole_matter=whole),
        }

    def __getattr__(self, verb):
        def call(*arguments):
            try:
                return msgspec.to_builtins(self.verbs[verb](*arguments))
            except HermesError as error:
                raise RefusedError(str(error)) from None

        return call
