"""The analyses as `turnmark analyze --json` and the API give them."""

from typing import Any

from annotator.models import GroupComparison
from annotator.queries.analysis import Selection, compared_basis
from modelsvc.analysis.wording import NOT_A_DIAGNOSIS, Basis


def sessions_json(selection: Selection) -> dict[str, Any]:
    sessions = [
        {"id": selection.names[pk], "proposed": selection.is_proposed(pk), **summary}
        for pk, summary in selection.stored("summary").items()
    ]
    return {**_basis(selection.basis()), "sessions": sessions}


def comparison_json(selection: Selection, comparison: GroupComparison) -> dict[str, Any]:
    """For a result that is current."""
    assert comparison.result
    return {
        "field": comparison.field,
        "participant": comparison.participant or None,
        **comparison.result,
        **_basis(compared_basis(selection, comparison)),
        "groups": [group | {"sessions": len(group["sessions"])} for group in comparison.result["groups"]],
        "caution": NOT_A_DIAGNOSIS,
    }


def _basis(basis: Basis) -> dict[str, Any]:
    left_out = {reason: number for reason, number in basis.left_out.items() if number}
    return {"used": basis.used, "proposed": basis.proposed, "left_out": left_out}
