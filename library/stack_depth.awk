# How deep a job of run_and_wipe can go into the stack. The compiler's reports give each function's
# frame, and a function counts as calling every function that its code refers to.
#
# In:  `readelf -W -S -s -r` of a library's objects, with each function in a section of its own.
#      kernels: the objects that hold the tables of kernels, one for each tier, joined by ";".
#      slots: groups of the pointers in such a table, joined by ";". The numbers of a group's
#      pointers are joined by "+". Empty for one group of all.
#      report: the ending of the compiler's report beside each object, "ci" or "su".
# Out: the bytes for each tier, and within that for each group, joined by ";".
#
# A call through a pointer is not seen, so the bound is a sum of three chains: the deepest from a
# job, from a kernel, and from any other function that a table points to.

BEGIN {
  # What a report may leave out: the return address, and up to 63 bytes of alignment, and either
  # the red zone of 128 or pushed arguments.
  UNREPORTED_BYTES = 256
  tiers = split(kernels, kernel_file, ";")
  groups = slots == "" ? 1 : split(slots, group, ";")
  for (g in group) for (i = split(group[g], list, "+"); i > 0; --i) group_of[list[i]] = g
}

function fail(message) {
  print message >"/dev/stderr"
  failed = 1
  exit 1
}

function hex(digits,    i, value) {
  sub(/^0x/, "", digits)
  for (i = 1; i <= length(digits); ++i) {
    value = 16 * value + index("0123456789abcdef", substr(digits, i, 1)) - 1
  }
  return value
}

function larger(a, b) { return a > b ? a : b }

function note_frame(name, bytes, kind) {
  sub(/.*:/, "", name)
  frame[file, name] = bytes + 0
  is_unbounded[file, name] = kind ~ /dynamic/ && kind !~ /bounded/
}

# gcc's -fcallgraph-info=su, or clang's -fstack-usage.
function read_frames(    stem, line, part) {
  stem = substr(file, 1, length(file) - length(".o"))
  while ((getline line <(stem "." report)) > 0) {
    if (report == "su") {
      split(line, part, "\t")
      note_frame(part[1], part[2], part[3])
    } else if (match(line, /[0-9]+ bytes \([a-z,]+\)/)) {
      split(line, part, "\"")
      note_frame(part[2], substr(line, RSTART, RLENGTH), substr(line, RSTART, RLENGTH))
    }
  }
}

/^File: / {
  file = substr($0, length("File: ") + 1)
  read_frames()
}

/^Section Headers:/ { listing = "sections" }
/^Symbol table / { listing = "symbols" }
/^Relocation section / {
  listing = "relocations"
  relocated = target_of[file, hex($6)]
}

# [index] name type address offset size entry-size flags link info alignment
listing == "sections" && sub(/^ *\[ */, "") {
  section = file SUBSEP ($1 + 0)
  if ($3 == "RELA") target_of[file, hex($5)] = file SUBSEP $(NF - 1)
  is_code[section] = $(NF - 3) ~ /^[A-Z]*X/
  is_data[section] = $(NF - 3) ~ /^W/
}

# offset symbol-and-type ...
listing == "relocations" && $3 ~ /^R_/ && (is_code[relocated] || is_data[relocated]) {
  ++references
  reference_from[references] = relocated
  reference_at[references] = hex($1)
  is_call[references] = $3 ~ /PLT32|CALL26|JUMP26/
  reference_to[references] = file SUBSEP hex(substr($2, 1, 8))
}

# index: value size type binding visibility section name
listing == "symbols" && $1 ~ /^[0-9]+:$/ {
  symbol = file SUBSEP ($1 + 0)
  name = $NF
  index_of_section = $7 ~ /^\[/ ? $8 : $7  # a note may follow the visibility
  section = file SUBSEP index_of_section
  # A node of the graph is a section, or a name, which the linker may take from any object.
  node_of[symbol] = $5 == "LOCAL" ? section : name
  if (index_of_section == "UND") is_imported[name] = 1
  if ($4 == "FUNC" && is_code[section]) {
    section_of[file, name] = section
    name_of[section] = name
    if ($5 != "LOCAL") link(name, section)
    if (name ~ /call_job/) link("jobs", section)
    if ((file, name) in frame) bytes_of[section] = larger(bytes_of[section], frame[file, name])
    if (is_unbounded[file, name]) has_no_bound[section] = 1
  } else if ($4 == "OBJECT" && $5 == "GLOBAL" && is_data[section]) {
    for (at = 0; at < $3; at += 8) {
      table_at[section, hex($2) + at] = name
      slot_at[section, hex($2) + at] = at / 8
    }
  }
}

function link(from, to) { callee[from, ++callees[from]] = to }

# gcc moves a function's unlikely paths to a section of their own, which runs in the same frame.
function owner(node,    part, name) {
  if (!is_code[node] || node in bytes_of) return node
  split(node, part, SUBSEP)
  name = name_of[node]
  return sub(/\.cold[.0-9]*$/, "", name) ? section_of[part[1], name] : node
}

function depth(node,    i, deepest) {
  if (node in depth_of) return depth_of[node]
  if (node in is_open) fail("this function is recursive: " (is_code[node] ? name_of[node] : node))
  if (node in has_no_bound) fail("the compiler gives no bound for the frame of " name_of[node])
  if (is_code[node] && !(node in bytes_of)) fail("the compiler gave no report on " name_of[node])
  is_open[node] = 1
  for (i = 1; i <= callees[node]; ++i) deepest = larger(deepest, depth(callee[node, i]))
  return depth_of[node] = deepest + (is_code[node] ? bytes_of[node] + UNREPORTED_BYTES : 0)
}

END {
  if (failed) exit 1
  for (i = 1; i <= references; ++i) {
    from = owner(reference_from[i])
    to = owner(node_of[reference_to[i]])
    place = from SUBSEP reference_at[i]
    if (is_code[from]) {
      # A function may take its own address, as under AddressSanitizer, or jump within itself.
      if (to != from && (is_call[i] || to != name_of[from])) link(from, to)
    } else if (!(place in table_at)) {
      link("pointed to", to)
    } else if (table_at[place] in is_imported) {
      split(from, part, SUBSEP)
      link("kernels of " part[1] SUBSEP (slots == "" ? 1 : group_of[slot_at[place]]), to)
    }
  }
  for (i = 1; i <= tiers; ++i) {
    kernels_of = "kernels of " kernel_file[i] SUBSEP
    if (!depth(kernels_of 1) || !depth("jobs")) fail("found no job, or no kernel in " kernel_file[i])
    for (g = 1; g <= groups; ++g) {
      printf "%s%d", (i + g > 2 ? ";" : ""), depth("jobs") + depth(kernels_of g) + depth("pointed to")
    }
  }
}
