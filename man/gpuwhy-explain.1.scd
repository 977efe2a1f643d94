gpuwhy-explain(1)

# NAME

gpuwhy-explain - say what a GPU status means and how to fix it

# SYNOPSIS

*gpuwhy explain* [_OPTION_...] [_API_] _NUMBER_|_NAME_|_RULE_|_TEXT_|*-*

# DESCRIPTION

Shows every status that fits, the likeliest first. A common failure comes with
a guide to its usual causes.

A number may be decimal, hex, or a negative code printed as unsigned. A name may
be in any case, with or without its prefix, or an abbreviation such as *OOM*.
*gpuwhy-list*(1) names the APIs.

Text may be a vendor's message, a line from a log, or a traceback. It is read as
*gpuwhy-scan*(1) reads it. Put *--* before text that starts with a dash and is
not a number. An argument may have 4,096 bytes. Pipe longer text in: it is read
from standard input if you give *-*, or no query at all.

# OPTIONS

*--json*
	Print a record for each status, as a line of JSON.

# EXIT STATUS

0 if a status or a rule fits, and 1 if none does. It is 2 if the input cannot be
read.

# EXAMPLES

```
gpuwhy explain opencl -54
gpuwhy explain invalid_work_group_size
gpuwhy explain launch-divisibility
gpuwhy explain 'CUDA error: device-side assert triggered'
python train.py 2>&1 | gpuwhy explain
```

# SEE ALSO

*gpuwhy*(1), *gpuwhy-list*(1), *gpuwhy-scan*(1)
