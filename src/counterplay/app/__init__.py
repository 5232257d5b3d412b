"""The local web app over a library. It shows what `companion`, `dossier` and `review` work out."""
