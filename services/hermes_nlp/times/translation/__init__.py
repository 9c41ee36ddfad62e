"""From labelled phrases to TIMEX3 values, intervals and windows."""
