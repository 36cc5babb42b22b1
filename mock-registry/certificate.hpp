#pragma once

#include "support/files/files.hpp"

namespace skills::mock {

/// Makes a new key, and a self-signed certificate for 127.0.0.1 and localhost that lasts a week, as PEM
/// files.
void writeLoopbackCertificate(const Path& certificateFile, const Path& keyFile);

}  // namespace skills::mock
