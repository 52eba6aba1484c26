"""Joins the shards of one `run`, `sweep` or `fuzz`."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import asdict

from opgauge.errors import UsageError
from opgauge.results.combine import combine
from opgauge.results.fuzzed import joined_cases, total_of
from opgauge.results.model import FORMAT, FUZZ_FORM, SWEEP_FORM, CaseResult, Results, Shard


def merge_shards(shards: Sequence[tuple[str, Results]]) -> Results:
    """Takes each shard with its file's name. A sweep's case comes back with no expectation applied."""
    _require_one_whole_set(shards)
    parts: defaultdict[str, list[CaseResult]] = defaultdict(list)
    for name, results in shards:
        for case in results.cases:
            if case.id in parts and case.form not in (SWEEP_FORM, FUZZ_FORM):
                raise UsageError(f"{name} repeats the case {case.id} of another shard")
            parts[case.id].append(case)
    cases = sorted(map(_whole, parts.values()), key=lambda case: case.id)
    fuzzed = [results.fuzzed for _, results in shards if results.fuzzed]
    environment = shards[0][1].environment
    return Results(
        format=FORMAT, environment=environment, cases=cases, fuzzed=total_of(fuzzed) if fuzzed else None
    )


def _whole(parts: Sequence[CaseResult]) -> CaseResult:
    if parts[0].form == FUZZ_FORM:
        return joined_cases(parts)[0]
    return combine(parts) if parts[0].form == SWEEP_FORM else parts[0]


def _shard_of(name: str, results: Results) -> Shard:
    if results.shard is None:
        raise UsageError(f"{name} is not a shard: it was written without --shard")
    if results.partial:
        raise UsageError(f"{name} is partial: run shard {results.shard.index}/{results.shard.count} again")
    return results.shard


def _require_one_whole_set(shards: Sequence[tuple[str, Results]]) -> None:
    first_name, first = shards[0]
    expected = _shard_of(first_name, first)
    names: dict[int, str] = {}
    for name, results in shards:
        shard = _shard_of(name, results)
        mismatch = f"{name} does not belong with {first_name}"
        for field, value in asdict(results.environment).items():
            if value != (other := getattr(first.environment, field)):
                raise UsageError(f"{mismatch}: its {field} is {value!r}, not {other!r}")
        if shard.count != expected.count:
            raise UsageError(f"{mismatch}: it is one of {shard.count} shards, not of {expected.count}")
        if shard.plan != expected.plan:
            raise UsageError(f"{mismatch}: its command selected other cases or inputs")
        if shard.index in names:
            raise UsageError(
                f"shard {shard.index}/{shard.count} is repeated: {names[shard.index]} and {name}"
            )
        names[shard.index] = name
    missing = [f"{index}/{expected.count}" for index in range(1, expected.count + 1) if index not in names]
    if missing:
        raise UsageError(f"missing shards: {', '.join(missing)}")
