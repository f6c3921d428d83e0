from argparse import ArgumentParser

from msgspec import structs

from catalog.display.escaping import printable
from catalog.errors import listed
from catalog.management.base import Options
from catalog.project import Project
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
        codes = [result.exit_code for result in results]
        if lacking := _unmatched(workspace.project, matched):  # missing items never pass
            said = f"CANNOT TELL. The candidate has no match for {listed(lacking)}."
            self.stderr.write(printable(said), style_func=str)
            codes.append(4)
        return max(codes, key=(0, 4, 3).index)


def _unmatched(project: Project, matched: list[list[str]]) -> list[str]:
    """The baseline side's arms that went untested, as when a candidate's task crashed."""
    tested = {baseline for baseline, _ in matched}
    sides = {project.adapter_of(project.arms[arm_id]) for arm_id in tested}
    return [
        f"{arm.label} on {arm.dataset_id}"
        for arm in project.arms.values()
        if arm.arm_id not in tested and project.adapter_of(arm) in sides
    ]
