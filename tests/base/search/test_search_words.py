import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cockpit.base.search.ranking import rank, rank_each
from cockpit.base.search.words import MAX_WORDS, query_words

NOTES = {
    "ads": ("Targeting", "Bids are capped while the audiences rebuild."),
    "shop": ("Storefront", "The checkout rounds totals once. See retryCount in the café module."),
    "tokyo": "東京の倉庫は月曜日に閉まります",
}


def test_stems_match_and_the_matched_words_are_named():
    (match,) = rank("Should we be capping the bid today?", NOTES)
    assert match.key == "ads"
    assert set(match.words) == {"capping", "bid"}
    assert match.coverage == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("query", "key"), [("retry", "shop"), ("RETRYCOUNT", "shop"), ("cafe", "shop"), ("倉庫", "tokyo")]
)
def test_words_are_found_inside_names_accents_and_unspaced_scripts(query, key):
    assert [match.key for match in rank(query, NOTES)] == [key]


def test_a_title_outweighs_the_text():
    documents = {1: ("Notes", "about invoices"), 2: ("Invoices", "about notes")}
    assert [match.key for match in rank("invoice", documents)] == [2, 1]


def test_a_rare_word_outweighs_a_common_one_even_between_two_texts():
    best, other = rank("deploy kiln", {"a": "deploy site", "b": "deploy kiln"})
    assert (best.key, best.words) == ("b", ("kiln", "deploy"))
    assert best.score > 2 * other.score > 0.1


def test_stop_words_count_only_when_there_is_nothing_else():
    assert query_words("what is the plan") == ["plan"]
    assert query_words("to be") == ["to", "be"]
    assert len(query_words(" ".join(f"w{n}" for n in range(900)))) == MAX_WORDS


@pytest.mark.parametrize(
    "noise", ['"', "AND OR NOT", "NEAR(x y)", "title:", "*", "-^{", "\0", "\udc80", "'; --"]
)
def test_operators_and_quotes_are_just_text(noise):
    assert rank(f"{noise} checkout {noise}", NOTES)[0].key == "shop"


@settings(deadline=None)
@given(st.text(), st.text())
def test_any_text_is_a_query_and_a_document(query, text):
    (matches,) = rank_each([f"kiln {query}"], {1: f"kiln {text}"})
    assert "kiln" in matches[0].words


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("茶", "下午请买绿茶。"),
        ("猫", "庭にいるのは猫"),
        ("http response", "Fix parseHTTPResponse"),
        ("xml parser", "Drop the XMLParser"),
        ("item count", "cache_getItemCount broke"),
        ("url", "self.baseURL is wrong"),
        ("oauth", "OAuth2Client"),
        ("oauth", "oauth2_client"),
        ("oauth key", "getOAuthKey"),
        ("sha256", "computeSHA256Hash"),
        ("base64", "toBase64Url"),
        ("factor", "2FactorAuth"),
        ("prüfung", "startePrüfung"),
        ("счёт", "получитьСчёт"),
    ],
)
def test_a_part_of_a_word_is_found(query, text):
    assert [(match.key, match.coverage) for match in rank(query, {"hit": text, "miss": "Other"})] == [
        ("hit", 1)
    ]
