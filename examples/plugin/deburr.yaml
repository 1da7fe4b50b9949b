preset: car-lease
locale: nl_NL
plugins: [hooks.py]
sources:
  polderlease: ../lease/polderlease.json
fields:
  variant: {before: split_variant}
  trim: text
  drive:
    type: category
    vocabulary: {AWD: [4WD, xDrive, quattro], RWD: [], FWD: []}
