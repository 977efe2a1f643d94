gpuwhy-devices(1)

# NAME

gpuwhy-devices - list the devices that gpuwhy can open

# SYNOPSIS

*gpuwhy devices* [_OPTION_...]

# DESCRIPTION

Lists each device with its id and limits. For a back end without a device, it
prints the reason and the fix.

# OPTIONS

*--backend* _NAME_
	List only those of *cuda*, *opencl* or *cpu*. It may be repeated.

*--type* _NAME_
	List only those of type *gpu*, *cpu* or *accelerator*. It may be repeated.

*--json*
	Print each device as a line of JSON, with *id*, *backend*, *type*, *name*,
	*driver*, and the other members of *gw_device_info* that are not 0. The reasons
	go to standard error.

# EXAMPLES

```
gpuwhy devices --type gpu --json | jq -r .id
```

# SEE ALSO

*gpuwhy*(1), *gpuwhy-doctor*(1)
