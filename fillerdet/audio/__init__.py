"""Any file or array as blocks of (channels, samples) at the model's rate."""

from fillerdet.audio.array import SampleArray
from fillerdet.audio.media import MediaFile, each_stream

__all__ = ["MediaFile", "SampleArray", "each_stream"]
