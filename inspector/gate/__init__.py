"""A gate for CI: is the candidate shown to be no worse than the baseline, within a margin?"""
