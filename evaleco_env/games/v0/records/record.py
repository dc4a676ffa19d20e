"""The declaration that the run tools work from."""

from evaleco_env.engine.round_record import ForeignFormat, RoundRecord
from evaleco_env.games.v0.records import described, reference_config
from evaleco_env.games.v0.records.rounds import round_record
from evaleco_env.games.v0.records.studies import SECTIONS

RECORD = RoundRecord(
    write=round_record,
    sections=SECTIONS,
    ground_truth=described.ground_truth,
    assumptions=described.assumptions,
    describe=described.describe,
    described_by=described.SOURCES,
    foreign=ForeignFormat(reference_config.config_of, reference_config.in_our_terms, reference_config.needs),
)
