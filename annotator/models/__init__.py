from annotator.models.accounts import ApiToken, Invitation, ResetLink, User
from annotator.models.analysis import GroupComparison, Pool, SessionDetail, SessionResult
from annotator.models.audit import Act, AuditEvent
from annotator.models.cache import CacheEntry
from annotator.models.codebook import Code, CodeGroup, Scale, ScoreRule
from annotator.models.codings import Coding, Edit, Mark, Proposal, Snapshot
from annotator.models.imports import ErasedKey, MailKey, MaskedTerm, Placeholder, Upload
from annotator.models.jobs import Job, Worker
from annotator.models.learning import (
    Disagreement,
    Experiment,
    ModelVersion,
    Outlook,
    TrainedModel,
    VectorFile,
)
from annotator.models.projects import Member, Project, Role
from annotator.models.reports import AgreementCell, AgreementReport
from annotator.models.search import SearchText
from annotator.models.sessions import Message, RedactedTerm, Session, TextChange
from annotator.models.team import Assignment, Qualification, Unblinding

__all__ = [
    "Act",
    "AgreementCell",
    "AgreementReport",
    "ApiToken",
    "Assignment",
    "AuditEvent",
    "CacheEntry",
    "Code",
    "CodeGroup",
    "Coding",
    "Disagreement",
    "Edit",
    "ErasedKey",
    "Experiment",
    "GroupComparison",
    "Invitation",
    "Job",
    "MailKey",
    "Mark",
    "MaskedTerm",
    "Member",
    "Message",
    "ModelVersion",
    "Outlook",
    "Placeholder",
    "Pool",
    "Project",
    "Proposal",
    "Qualification",
    "RedactedTerm",
    "ResetLink",
    "Role",
    "Scale",
    "ScoreRule",
    "SearchText",
    "Session",
    "SessionDetail",
    "SessionResult",
    "Snapshot",
    "TextChange",
    "TrainedModel",
    "Unblinding",
    "Upload",
    "User",
    "VectorFile",
    "Worker",
]
