"""How well a new coder's practice matches the reference codings."""

from collections.abc import Iterable
from dataclasses import replace

from modelsvc.agreement.alignment import NO_CODE, align
from modelsvc.agreement.bootstrap import Resampler
from modelsvc.agreement.categorical import NO_CODES, ONE_CODE
from modelsvc.agreement.codes import CodeAgreement
from modelsvc.corpus import Coding, Session
from modelsvc.progress import silent

# No code is empty. Counting a skipped segment as missing would reward skipping the hard ones.
SKIPPED = ""


def kappa_against(attempts: Iterable[tuple[Session, Coding, Coding]]) -> tuple[float | None, str | None]:
    """Cohen's kappa for the weakest role, over (session, trainee, reference); or why there is none."""
    sessions = []
    for session, trainee, reference in attempts:
        answers = tuple(replace(segment, code=segment.code or SKIPPED) for segment in trainee.segments)
        if answers:
            codings = Coding("reference", reference.segments), Coding("trainee", answers)
            sessions.append(replace(session, codings=codings))
    alignment = align(sessions, silent)
    codes = CodeAgreement(alignment, Resampler(alignment.pieces, resamples=0, seed=0))
    segments, kappas, shares = alignment.segments, [], []
    for role in codes.present:
        figures = codes.among(frozenset({role})).figures
        # The reference is coder 0, since coders are in name order.
        own = segments.code[(segments.coder == 0) & (alignment.pieces.role[segments.piece] == role)]
        if len(set(own.tolist()) - {NO_CODE}) > 1:
            kappas.append(figures["cohen_kappa"]["value"] or 0)
        elif (share := figures["percent_agreement"]["value"]) is not None:
            # Against one code, kappa is 0 after a single slip. This is its prevalence-adjusted form.
            shares.append(2 * share - 1)
    if kappas:
        return min(kappas + shares), None
    return None, ONE_CODE if shares else NO_CODES
