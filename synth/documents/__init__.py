"""Guides, briefs and pictures that a solver reads while working. The same input gives the same bytes."""

from goldseed.synth.documents.guides import Brief, client_brief, review_guide, shelf_guide
from goldseed.synth.documents.overlays import close_up, contact_sheet, overlaid
from goldseed.synth.documents.pdf import to_pdf
from goldseed.synth.documents.template import skeleton_template

__all__ = [
    "Brief",
    "client_brief",
    "close_up",
    "contact_sheet",
    "overlaid",
    "review_guide",
    "shelf_guide",
    "skeleton_template",
    "to_pdf",
]
