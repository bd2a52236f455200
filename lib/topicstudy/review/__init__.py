"""Judging topics by reading them: the offline pages, the sheets, agreement, and intrusion tests."""

from .agreement import agreement, class_shares, coded_models, confusion, disagreements, next_round, settled
from .hints import hints
from .intrusion import intrusion_test
from .names import names
from .precision import differences, precision, read_answers
from .returned import read_codes
from .selection import check_no_work_in, earlier_models, keep_models, open_model
from .sheets import blank_sheet, file_stem, model_id, model_name, read_codebook, write_workbook
from .viewer import viewer_html

__all__ = [
    "agreement",
    "blank_sheet",
    "check_no_work_in",
    "class_shares",
    "coded_models",
    "confusion",
    "differences",
    "disagreements",
    "earlier_models",
    "file_stem",
    "hints",
    "intrusion_test",
    "keep_models",
    "model_id",
    "model_name",
    "names",
    "next_round",
    "open_model",
    "precision",
    "read_answers",
    "read_codebook",
    "read_codes",
    "settled",
    "viewer_html",
    "write_workbook",
]
