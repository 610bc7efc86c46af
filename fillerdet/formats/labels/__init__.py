"""Label files: Audacity, Praat, ELAN, RTTM and CTM, and how their labels map to classes."""
