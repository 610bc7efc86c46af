"""The sample rate, hop and frame length that every part shares. Stored models depend on them."""

SAMPLE_RATE = 16_000
HOP_SAMPLES = 160
HOPS_PER_FRAME = 2

FRAME_SAMPLES = HOP_SAMPLES * HOPS_PER_FRAME
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE


def to_frames(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)


def format_time(seconds: float) -> str:
    """Format seconds as a player does: 1:02.50, or 1:00:02.50 from the first hour on."""
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    hours, minutes = divmod(minutes, 60)
    lead = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{lead}:{hundredths / 100:05.2f}"
