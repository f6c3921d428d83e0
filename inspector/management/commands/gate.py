from argparse import ArgumentParser

from msgspec import structs

from catalog.management.base import Options
from inspector import gate
from inspector.management.base import ComparingCommand


class Command(ComparingCommand):
    view = gate.VIEW

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--format", choices=("text", "markdown"), help="markdown is for a pull-request comment."
        )

    def run(self, options: Options) -> int:
        query = self.query_of(options)
        assert isinstance(query, gate.GateQuery)
        workspace, matched = self.opened(options, [query.baseline, query.candidate])
        queries = [structs.replace(query, baseline=a, candidate=b) for a, b in matched] or [query]
        results = [gate.gate(workspace, one) for one in queries]
        self.finish(workspace, results, list(map(gate.present, results)), options)
        return max((result.exit_code for result in results), key=(0, 4, 3).index)
