"""GenDE's conditional random field (4.2.3), which the `crf` verifier and the `crf` extractor share."""
