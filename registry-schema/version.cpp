#include "registry-schema/version.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Bound = VersionRange::Bound;
using Relation = Bound::Relation;

constexpr std::size_t longestVersion = 256;
/// npm's own bound, which also leaves room to add one.
constexpr std::uint64_t largestPart = (1ULL << 53) - 1;

bool isNumeric(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool hasLeadingZero(std::string_view text) {
  return isNumeric(text) && text.size() > 1 && text.front() == '0';
}

bool isIdentifier(std::string_view text) {
  return !text.empty() &&
         lowerAscii(text).find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
}

std::weak_ordering compareIdentifiers(const std::string& left, const std::string& right) {
  if (isNumeric(left) != isNumeric(right)) {
    return isNumeric(left) ? std::weak_ordering::less : std::weak_ordering::greater;
  }
  if (isNumeric(left) && left.size() != right.size()) {
    return left.size() <=> right.size();
  }
  return left <=> right;
}

auto numbersOf(const Version& version) {
  return std::tuple(version.majorPart, version.minorPart, version.patchPart);
}

/// Removes `mark` and what follows it from `text`, and returns what followed.
std::optional<std::string_view> takeSuffix(std::string_view& text, char mark) {
  const std::size_t position = text.find(mark);
  if (position == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view suffix = text.substr(position + 1);
  text = text.substr(0, position);
  return suffix;
}

/// A version whose later numbers may be left out, or be "x" or "*". They read as zero.
struct PartialVersion {
  Version version;
  std::size_t known = 0;

  /// The lowest version that differs from this one within the first `count` numbers.
  Version ceiling(std::size_t count) const {
    return {.majorPart = version.majorPart + (count == 1 ? 1 : 0),
            .minorPart = count < 2 ? 0 : version.minorPart + (count == 2 ? 1 : 0),
            .patchPart = count < 3 ? 0 : version.patchPart + 1,
            .preRelease = {"0"}};
  }
};

std::optional<PartialVersion> parseNumbers(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  std::array<std::uint64_t, 3> numbers{};
  if (parts.size() > numbers.size()) {
    return std::nullopt;
  }
  std::size_t known = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const std::string_view part = parts[index];
    if (part == "x" || part == "X" || part == "*") {
      continue;
    }
    const auto number = isNumeric(part) && !hasLeadingZero(part) ? parseUnsigned(part) : std::nullopt;
    if (!number || *number > largestPart) {
      return std::nullopt;
    }
    if (known == index) {
      numbers[known++] = *number;
    }
  }
  return PartialVersion{{numbers[0], numbers[1], numbers[2]}, known};
}

std::optional<PartialVersion> parsePartial(std::string_view text) {
  if (text.size() > longestVersion) {
    return std::nullopt;
  }
  text.remove_prefix(text.starts_with('v') ? 1 : 0);
  const auto build = takeSuffix(text, '+');
  const auto preRelease = takeSuffix(text, '-');
  auto partial = parseNumbers(text);
  if (!partial || ((build || preRelease) && partial->known < 3)) {
    return std::nullopt;
  }
  if (build) {
    if (!std::ranges::all_of(split(*build, '.'), isIdentifier)) {
      return std::nullopt;
    }
    partial->version.build = *build;
  }
  if (preRelease) {
    for (const std::string_view identifier : split(*preRelease, '.')) {
      if (!isIdentifier(identifier) || hasLeadingZero(identifier)) {
        return std::nullopt;
      }
      partial->version.preRelease.emplace_back(identifier);
    }
  }
  return partial;
}

/// How many leading numbers an operator holds fixed.
std::size_t fixedNumbers(std::string_view operation, const PartialVersion& partial) {
  if (operation == "^") {
    const std::size_t firstNonZero = partial.version.majorPart > 0   ? 1
                                     : partial.version.minorPart > 0 ? 2
                                                                     : 3;
    return std::min(partial.known, firstNonZero);
  }
  return operation.starts_with('~') ? std::min<std::size_t>(partial.known, 2) : partial.known;
}

std::vector<Bound> boundsOf(std::string_view operation, const PartialVersion& partial) {
  const bool whole = partial.known == 3;
  if (partial.known == 0) {
    const Bound impossible{Relation::Below, {.preRelease = {"0"}}};
    return operation == "<" || operation == ">" ? std::vector{impossible} : std::vector<Bound>{};
  }
  Version next = partial.ceiling(fixedNumbers(operation, partial));
  Version lowest = partial.version;
  if (operation == ">=") {
    return {{Relation::AtLeast, lowest}};
  }
  if (operation == ">") {
    next.preRelease.clear();
    return {whole ? Bound{Relation::Above, lowest} : Bound{Relation::AtLeast, next}};
  }
  if (operation == "<=") {
    return {whole ? Bound{Relation::AtMost, lowest} : Bound{Relation::Below, next}};
  }
  if (operation == "<") {
    if (!whole) {
      lowest.preRelease = {"0"};
    }
    return {{Relation::Below, lowest}};
  }
  if (whole && (operation.empty() || operation == "=")) {
    return {{Relation::Equal, lowest}};
  }
  return {{Relation::AtLeast, lowest}, {Relation::Below, next}};
}

std::optional<std::vector<Bound>> parseAlternative(std::string_view text) {
  if (const std::size_t dash = text.find(" - "); dash != std::string_view::npos) {
    const auto from = parsePartial(trim(text.substr(0, dash)));
    const auto to = parsePartial(trim(text.substr(dash + 3)));
    if (!from || !to) {
      return std::nullopt;
    }
    std::vector<Bound> bounds = boundsOf(">=", *from);
    append(bounds, boundsOf("<=", *to));
    return bounds;
  }
  constexpr std::array<std::string_view, 9> operations{">=", "<=", "~>", ">", "<", "=", "~", "^", ""};
  std::vector<Bound> bounds;
  for (text = trim(text); !text.empty();) {
    const std::string_view operation =
        *findIf(operations, [&](std::string_view candidate) { return text.starts_with(candidate); });
    text = trim(text.substr(operation.size()));
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    const auto partial = parsePartial(word);
    if (!partial) {
      return std::nullopt;
    }
    append(bounds, boundsOf(operation, *partial));
    text = trim(text.substr(word.size()));
  }
  return bounds;
}

bool isWithinBound(const Version& version, const Bound& bound) {
  const std::weak_ordering order = version <=> bound.version;
  if (std::is_eq(order)) {
    return bound.relation != Relation::Below && bound.relation != Relation::Above;
  }
  return std::is_lt(order) ? bound.relation < Relation::Equal : bound.relation > Relation::Equal;
}

}  // namespace

std::optional<Version> Version::parse(std::string_view text) {
  const auto partial = parsePartial(text);
  return partial && partial->known == 3 ? std::optional(partial->version) : std::nullopt;
}

std::string Version::text() const {
  return fmt::format("{}.{}.{}{}{}{}{}", majorPart, minorPart, patchPart, isPreRelease() ? "-" : "",
                     join(preRelease, "."), build.empty() ? "" : "+", build);
}

std::weak_ordering Version::operator<=>(const Version& other) const {
  if (const auto order = numbersOf(*this) <=> numbersOf(other); std::is_neq(order)) {
    return order;
  }
  if (isPreRelease() != other.isPreRelease()) {
    return isPreRelease() ? std::weak_ordering::less : std::weak_ordering::greater;
  }
  return std::lexicographical_compare_three_way(preRelease.begin(), preRelease.end(),
                                                other.preRelease.begin(), other.preRelease.end(),
                                                compareIdentifiers);
}

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  VersionRange range;
  range.text_ = trim(text);
  range.alternatives_.clear();
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find("||", start), text.size());
    auto bounds = parseAlternative(text.substr(start, end - start));
    if (!bounds) {
      return std::nullopt;
    }
    range.alternatives_.push_back(std::move(*bounds));
    start = end + 2;
  }
  return range;
}

VersionRange VersionRange::require(std::string_view text) {
  auto range = parse(text);
  if (!range) {
    throw Error(ExitCode::Usage, fmt::format("`{}` is not a version or a range", printableLine(text)),
                "write it as 1.2.3, ^1.2, ~1.2.3, 1.x or '>=1.2 <2'");
  }
  return std::move(*range);
}

bool VersionRange::matches(const Version& version) const {
  const auto within = [&](const Bound& bound) { return isWithinBound(version, bound); };
  const auto invitesPreRelease = [&](const Bound& bound) {
    return bound.version.isPreRelease() && numbersOf(bound.version) == numbersOf(version);
  };
  return std::ranges::any_of(alternatives_, [&](const std::vector<Bound>& bounds) {
    return std::ranges::all_of(bounds, within) &&
           (!version.isPreRelease() || std::ranges::any_of(bounds, invitesPreRelease));
  });
}

std::optional<Version> VersionRange::exact() const {
  if (alternatives_.size() != 1 || alternatives_[0].size() != 1 ||
      alternatives_[0][0].relation != Relation::Equal) {
    return std::nullopt;
  }
  return alternatives_[0][0].version;
}

}  // namespace skills
