#include "a64_rewriter.h"

namespace pqbatch::runner::a64 {
namespace {

using Register = std::uint32_t;
constexpr Register kX16 = 16;
constexpr Register kX17 = 17;
constexpr Register kLink = 30;
constexpr Register kZero = 31;

constexpr std::uint32_t low_bits(std::uint64_t value, int width) {
  return static_cast<std::uint32_t>(value & ((std::uint64_t{1} << width) - 1));
}

constexpr std::uint32_t field(Instruction word, int lowest, int width) {
  return low_bits(word >> lowest, width);
}

// Sign-extended, so that adding it to an address wraps as it should.
constexpr Address signed_field(Instruction word, int lowest, int width) {
  const Address sign = Address{1} << (width - 1);
  return (field(word, lowest, width) ^ sign) - sign;
}

bool is_direct_branch(Instruction word) { return (word & 0x7c000000) == 0x14000000; }
bool is_register_branch(Instruction word) { return (word & 0xfe000000) == 0xd6000000; }
bool is_system_call(Instruction word) { return (word & 0xffe0001f) == 0xd4000001; }
bool is_relative_address(Instruction word) { return (word & 0x1f000000) == 0x10000000; }
bool is_literal_load(Instruction word) { return (word & 0x3b000000) == 0x18000000; }

// The width of a conditional branch's offset, which starts at bit 5; 0 for anything else.
int conditional_offset_bits(Instruction word) {
  switch (word & 0x7e000000) {
    case 0x54000000:  // b.cond
      return (word & 0xff000000) == 0x54000000 ? 19 : 0;
    case 0x34000000:  // cbz, cbnz
      return 19;
    case 0x36000000:  // tbz, tbnz
      return 14;
    case 0x74000000:  // cb<cc>
      return 9;
    default:
      return 0;
  }
}

bool ends_block(Instruction word) {
  return is_direct_branch(word) || is_register_branch(word) || is_system_call(word) ||
         conditional_offset_bits(word) != 0;
}

Instruction instruction_at(Address address) {
  return *reinterpret_cast<const Instruction*>(address);  // NOLINT(performance-no-int-to-ptr)
}

class Writer {
 public:
  Writer(Instruction* out, const Surroundings& around) : out_(out), around_(around) {}

  [[nodiscard]] Instruction* end() const { return out_; }

  void enter(std::uint32_t instructions) {
    put(0xd53bd040 | kX16);  // mrs x16, tpidr_el0
    load(kX16, kX16, around_.tally_offset);
    load(kX17, kX16, 0);
    put(0x91000000 | instructions << 10 | kX17 << 5 | kX17);  // add x17, x17, #instructions
    put(0xf9000000 | kX16 << 5 | kX17);                       // str x17, [x16]
    restore();
  }

  void copy(Address at) {
    const Instruction word = instruction_at(at);
    if (is_relative_address(word)) {
      const Address offset = signed_field(word, 5, 19) << 2 | field(word, 29, 2);
      const bool is_page = field(word, 31, 1) != 0;
      set(field(word, 0, 5), is_page ? (at & ~Address{0xfff}) + (offset << 12) : at + offset);
    } else if (is_literal_load(word)) {
      load_literal(word, at + (signed_field(word, 5, 19) << 2));
    } else if (is_direct_branch(word)) {
      if (field(word, 31, 1) != 0) {
        set(kLink, at + 4);
      }
      leave_for(at + (signed_field(word, 0, 26) << 2));
    } else if (const int bits = conditional_offset_bits(word); bits != 0) {
      Instruction* const branch = out_++;
      leave_for(at + 4);
      *branch = (word & ~(low_bits(~Address{0}, bits) << 5)) | low_bits(out_ - branch, bits) << 5;
      leave_for(at + (signed_field(word, 5, bits) << 2));
    } else if (is_register_branch(word)) {
      branch_to_register(word, at + 4);
    } else if (is_system_call(word)) {
      put(word);
      save();
      set(kX16, at + 4);
      jump(around_.after_system_call);
    } else {
      put(word);
    }
  }

  void leave_for(Address original) {
    const Link& link = around_.link_to(original);
    save();
    if (link.copy != around_.missing_copy) {
      put(0x14000000 | low_bits((link.copy - reinterpret_cast<Address>(out_)) >> 2, 26));  // b
      return;
    }
    set(kX17, reinterpret_cast<Address>(&link));
    load(kX16, kX17, offsetof(Link, original));
    load(kX17, kX17, offsetof(Link, copy));
    put(0xd61f0000 | kX17 << 5);  // br x17
  }

 private:
  void put(Instruction word) { *out_++ = word; }

  // stp x16, x17, [sp, #-kSaveBytes]!
  void save() { put(0xa98047f0 | low_bits(-(kSaveBytes / 8), 7) << 15); }
  // ldp x16, x17, [sp], #kSaveBytes
  void restore() { put(0xa8c047f0 | (kSaveBytes / 8) << 15); }

  void load(Register to, Register base, std::size_t offset) {
    put(0xf9400000 | low_bits(offset / 8, 12) << 10 | base << 5 | to);
  }

  void set(Register to, Address value) {
    for (std::uint32_t part = 0; part < 4; ++part) {
      const Instruction movz_or_movk = part == 0 ? 0xd2800000 : 0xf2800000;
      put(movz_or_movk | part << 21 | low_bits(value >> (16 * part), 16) << 5 | to);
    }
  }

  void jump(Address code) {
    set(kX17, code);
    put(0xd61f0000 | kX17 << 5);  // br x17
  }

  void load_literal(Instruction word, Address literal) {
    const Register to = field(word, 0, 5);
    const std::uint32_t size = field(word, 30, 2);
    if (field(word, 26, 1) != 0) {
      const Instruction ldr_s_d_or_q = size == 0 ? 0xbd400000 : size == 1 ? 0xfd400000 : 0x3dc00000;
      save();
      set(kX16, literal);
      put(ldr_s_d_or_q | kX16 << 5 | to);
      restore();
    } else if (size != 3 && to != kZero) {  // 3 is a prefetch
      const Instruction ldr_w_x_or_sw = size == 0   ? 0xb9400000
                                        : size == 1 ? 0xf9400000
                                                    : 0xb9800000;
      set(to, literal);
      put(ldr_w_x_or_sw | to << 5 | to);
    }
  }

  void branch_to_register(Instruction word, Address next) {
    const std::uint32_t kind = field(word, 21, 2);  // 0 br, 1 blr, 2 ret
    const bool is_signed = field(word, 11, 1) != 0;
    const Register target = is_signed && kind == 2 ? kLink : field(word, 5, 5);
    save();
    put(0xaa0003e0 | target << 16 | kX16);  // mov x16, target
    if (is_signed) {
      put(0xdac143e0 | kX16);  // xpaci x16
    }
    if (kind == 1) {
      set(kLink, next);
    }
    jump(around_.indirect_branch);
  }

  Instruction* out_;
  const Surroundings& around_;
};

}  // namespace

Instruction* rewrite_block(Address original, Instruction* out, const Surroundings& around) {
  Address last = original;
  while (!ends_block(instruction_at(last)) && (last + 4) % kPageBytes != 0) {
    last += 4;
  }
  Writer writer(out, around);
  writer.enter(static_cast<std::uint32_t>((last - original) / 4 + 1));
  for (Address at = original; at <= last; at += 4) {
    writer.copy(at);
  }
  if (!ends_block(instruction_at(last))) {
    writer.leave_for(last + 4);
  }
  return writer.end();
}

}  // namespace pqbatch::runner::a64
