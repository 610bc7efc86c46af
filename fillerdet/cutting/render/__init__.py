"""Writing an `EditPlan` as audio, video or a timeline. Nothing here decides what to cut."""
