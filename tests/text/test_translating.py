import pytest

from fillerdet import FillerdetError, clean
from fillerdet.text.translating import code_among


@pytest.mark.parametrize(
    ("asked", "codes", "found"),
    [
        ("DE", ["de", "fr"], "de"),
        ("de", ["deu_Latn", "fra_Latn"], "deu_Latn"),
        ("pt-BR", ["pt_XX", "pl_PL"], "pt_XX"),
        ("zho_hant", ["zho_Hans", "zho_Hant"], "zho_Hant"),
        ("es", ["est_Latn"], None),
        (None, ["de"], None),
    ],
)
def test_a_language_is_found_among_a_models_own_codes(asked, codes, found):
    assert code_among(asked, codes) == found


@pytest.mark.slow
def test_french_is_not_given_to_a_translator_from_english():
    with pytest.raises(FillerdetError, match="only from English"):
        clean("Je pense que oui.", language="fr", translator="google-t5/t5-small", to="de")


def test_a_target_needs_a_translator():
    with pytest.raises(FillerdetError, match="needs a --translator"):
        clean("So.", to="de")
