from fillerdet.core.words import Word, split_passages


def test_a_passage_ends_at_a_long_silence_or_a_new_speaker_even_across_a_word_with_no_speaker():
    said = [(0, "uh", None), (1, "so", "Ana"), (2, "um", None), (3, "so", "Ben"), (8, "yes", "Ben")]
    passages = split_passages(Word(start, start + 0.5, text, speaker) for start, text, speaker in said)
    assert [[word.start for word in passage] for passage in passages] == [[0, 1, 2], [3], [8]]
