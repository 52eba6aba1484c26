"""The records of a results file."""

from typing import Literal

from msgspec import Struct

FORMAT = 1
SWEEP_FORM = "sweep"
# The form of every case of `opgauge judge`, and its engine where the outputs were computed elsewhere.
MODEL_FORM, ELSEWHERE = "model", "outputs"
# The form of every case of `opgauge fuzz`, the op of those that count its values, and what stands between
# the names of several ops that are one case's op together.
FUZZ_FORM, PROGRAMS, JOINER = "fuzz", "programs", "+"

type Status = Literal["pass", "fail", "known", "unsupported", "skipped"]
type Kind = Literal[
    "accuracy", "value", "special", "zero_sign", "shape", "dtype", "error", "crash", "timeout"
]

# These are about single elements of a result, and the others about a call as a whole.
ON_ELEMENTS: frozenset[Kind] = frozenset({"value", "special", "accuracy", "zero_sign"})

# Upper ends, inclusive, of a sweep's histogram bins in ULPs. One more bin holds all that is larger.
HISTOGRAM_EDGES = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0, 1024.0)


class Element(Struct, kw_only=True):
    """One wrong element."""

    # Empty where the operands are too large to print, or play no part. A gradient's seed comes last.
    inputs: list[str]
    got: str
    want: str
    ulp: float | None = None
    relative_error: float | None = None
    # Of this element, in a result of lanes or whole arrays. Otherwise the case's holds.
    budget_ulp: float | None = None
    # The engine's error, or where in a large result the element stands.
    message: str | None = None
    # The operand that a gradient is taken by: "x", "y" or "z".
    by: str | None = None


class Drawing(Struct):
    """The program in which `opgauge fuzz` found a fault."""

    # Of the first program that showed it, and how many did.
    index: int
    hits: int
    # Its smallest form with its inputs: as lines to read, and as data. See `opgauge.shrink.storing`.
    listing: list[str]
    example: bytes


class Finding(Element, kw_only=True):
    """The wrong results of one kind, in one family, of one case, under one expectation or none.

    As an Element it is the worst of them.
    """

    family: str
    kind: Kind
    count: int
    # Whether a real model meets any of them, and how many. Reading a file of opgauge 0.1.0 fills these in.
    ordinary: bool | None = None
    ordinary_count: int = 0
    # The one that is easiest to read, if that is not the worst.
    plainest: Element | None = None
    # Of a program: the ops of its smallest failing form, in order.
    ops: list[str] = []
    # Both come from the expectation that covers the finding; an unexpected finding has no reason.
    reason: str | None = None
    link: str | None = None
    # The expectation says that the framework documents this behaviour.
    intended: bool = False
    # All of them, packed; see `opgauge.judge.elements`.
    elements: bytes = b""
    # From `opgauge judge`: the piece of the model that shows it, as StableHLO, and its inputs as .npz.
    module: str = ""
    module_inputs: bytes = b""
    drawing: Drawing | None = None


class ExponentError(Struct):
    """The largest error among the inputs whose first operand has this sign and binary exponent."""

    negative: bool
    exponent: int
    max_ulp: float


class Sweep(Struct, kw_only=True):
    exhaustive: bool
    histogram: list[int]
    by_exponent: list[ExponentError]


class CaseResult(Struct, kw_only=True):
    id: str
    op: str
    dtype: str
    form: str
    status: Status
    values: int = 0
    # Where some are wrong: how many have operands that a real model meets, and the ops of a chain.
    ordinary_values: int = 0
    steps: list[str] = []
    max_ulp: float | None = None
    findings: list[Finding] = []
    budget_ulp: float | None = None
    max_ulp_inputs: list[str] = []
    # Why the case is unsupported or skipped, or why it fails with no finding.
    reason: str | None = None
    # How many of the case's calls the engine declined. A case with findings may have some too.
    refused: int = 0
    # For a backend: the ops of the case's first module that ran, and of its first that did not.
    stablehlo_ran: list[str] = []
    stablehlo_refused: list[str] = []
    undecided: int = 0
    # Deviations that are findings only under --pedantic, by rule: "subnormal" and "annex_g".
    counted: dict[str, int] = {}
    # 64-bit hex. Parts of a sweep add theirs modulo 2**64, so the order of the parts does not matter.
    input_digest: str = ""
    output_digest: str = ""
    sweep: Sweep | None = None


class Environment(Struct, kw_only=True):
    engine: str
    backend: str
    device: str
    # The engine's own package comes first.
    versions: dict[str, str]
    seed: int
    plugin: str | None = None
    # The file that `--kernels` named.
    kernels: str | None = None
    pedantic: bool = False
    flags: dict[str, str] = {}
    cpu_features: list[str] = []
    # What the engine does not offer, so that no case tests it, such as "gradients".
    untested: list[str] = []

    @property
    def engine_version(self) -> str:
        # A tool that sorts the file's keys puts the oracle's packages first.
        own = sorted(self.versions, key=lambda package: (package == "gmpy2", package == "numpy"))
        return self.versions[own[0]] if own else ""


class Shard(Struct):
    """Part `index` of `count`, from 1. `plan` is a digest of what the unsharded command would do."""

    index: int
    count: int
    plan: str


class Fuzzed(Struct, kw_only=True):
    """How much a run of `opgauge fuzz` covered."""

    # A digest of the seed and the selection, and the index before which every program was drawn.
    aim: str
    reach: int
    programs: int
    refused: int
    ops: int
    # How many pairs of producer and consumer there are, and a bit for each, by their names, if it was judged.
    pairs: int
    pairs_met: bytes


class Results(Struct, kw_only=True):
    format: int
    environment: Environment
    # In order of id.
    cases: list[CaseResult]
    # The run was interrupted: cases are missing, and a sweep's case may cover only some of its inputs.
    partial: bool = False
    shard: Shard | None = None
    fuzzed: Fuzzed | None = None
