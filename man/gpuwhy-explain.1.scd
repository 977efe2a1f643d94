gpuwhy-explain(1)

# NAME

gpuwhy-explain - say what a GPU status means and how to fix it

# SYNOPSIS

*gpuwhy explain* [_OPTION_...] [_API_] _NUMBER_|_NAME_|_TEXT_

# DESCRIPTION

Shows every status that fits, the likeliest first. A common failure comes with
a guide to its usual causes.

A number may be decimal, hex, or a negative code printed as unsigned. A name may
be that of a rule, or that of a status in any case, with or without its prefix.
Text may be a vendor's message, or a line from a log, which is read as
*gpuwhy-scan*(1) reads it. Put *--* before text that starts with a dash and is
not a number. A query has at most 4,096 bytes. *gpuwhy-list*(1) names the APIs.

# OPTIONS

*--json*
	Print a record for each status, as a line of JSON.

# EXIT STATUS

0 if a status fits, and 1 if none does.

# EXAMPLES

```
gpuwhy explain opencl -54
gpuwhy explain invalid_work_group_size
gpuwhy explain 'CUDA error: device-side assert triggered'
```

# SEE ALSO

*gpuwhy*(1), *gpuwhy-list*(1), *gpuwhy-scan*(1)
