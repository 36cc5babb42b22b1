#include "client/installer/step.hpp"

namespace skills {

Standing Standing::of(const PlaceScan& scan) {
  return {.kind = scan.kind,
          .stamp = scan.stamp,
          .linkTarget = scan.kind == FileKind::Link ? readLink(scan.path) : std::string()};
}

}  // namespace skills
