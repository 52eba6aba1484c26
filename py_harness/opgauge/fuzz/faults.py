"""A fault that a drawn program shows, and the case that stands for it in a results file."""

from dataclasses import dataclass

from msgspec.structs import replace

from opgauge.expectations import Expectations
from opgauge.program import Program
from opgauge.results.fuzzed import cause_key
from opgauge.results.model import FUZZ_FORM, JOINER, CaseResult
from opgauge.shrink import Witness
from opgauge.table.record import Op
from opgauge.table.rows import record_of

# Several, where expectations hold only some of a fault's wrong elements.
type Causes = frozenset[tuple[str | None, str]]
type Key = tuple[str, Causes]


@dataclass(frozen=True, eq=False)
class Fault:
    witness: Witness
    # Of the inputs, and of the program that it was found in.
    family: str
    index: int

    @property
    def case(self) -> CaseResult:
        program = self.witness.example.program
        ops = [node.op.name for node in program.all_nodes()]
        name, dtype = _subject(program), _dtype_name(program)
        finding = replace(self.witness.finding, family=self.family, ops=ops)
        return CaseResult(
            id=f"{name}/{dtype}/{FUZZ_FORM}",
            op=name,
            dtype=dtype,
            form=FUZZ_FORM,
            status="fail",
            findings=[finding],
        )


def causes_of(fault: Fault, known: Expectations) -> Causes:
    case = known.apply(fault.case)
    return frozenset(cause_key(case, finding) for finding in case.findings)


def key_of(fault: Fault, known: Expectations) -> Key:
    """Faults with the same one are reported as one."""
    return fault.case.id, causes_of(fault, known)


def _subject(program: Program) -> str:
    """One op under a gradient, vmap or sharding is a form of that op, as in the table. So is a chain."""
    inner = program
    while len(inner.nodes) == 1 and inner.nodes[0].op.is_transform:
        inner = inner.nodes[0].attributes["body"]
    if (record := record_of(inner)) is not None:
        return record.name
    if len(inner.nodes) == 1:
        return inner.op.name
    return JOINER.join(node.op.name for node in program.all_nodes())


def _dtype_name(program: Program) -> str:
    """That of the first op that is no conversion: a compiler's rules go by the dtype that it computes in."""
    nodes = [(program, node) for node in program.nodes]
    while nodes[0][1].op.is_transform:
        body = nodes[0][1].attributes["body"]
        nodes = [(body, node) for node in body.nodes]
    owner, node = next((each for each in nodes if each[1].op.name != "astype"), nodes[0])
    assert isinstance(node.op, Op)
    return node.op.dtype_for([owner.types[operand] for operand in node.operands]).name
