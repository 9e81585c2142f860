"""Work that outlasts a call: its records, its steps and what drives them. No kind of job is known here."""
