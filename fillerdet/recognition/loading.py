"""Loading a recogniser of any supported kind, by its name or folder."""

from functools import cache

from transformers import AutoConfig

from fillerdet.recognition.windows import Recogniser
from fillerdet.runtime.pretrained import loading, pretrained


@cache
def load_recogniser(name: str) -> Recogniser:
    with loading(name, "--recogniser"):
        match pretrained(AutoConfig.from_pretrained, name).model_type:
            case "parakeet_tdt":
                from fillerdet.recognition.tdt import TdtRecogniser

                return TdtRecogniser(name)
            case "whisper":
                from fillerdet.recognition.whisper import WhisperRecogniser

                return WhisperRecogniser(name)
            case _:
                from fillerdet.recognition.ctc import CtcRecogniser

                return CtcRecogniser(name)
