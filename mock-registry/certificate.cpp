#include "mock-registry/certificate.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <string>

#include "support/digest.hpp"
#include "support/error.hpp"

namespace skills::mock {
namespace {

constexpr long secondsPerDay = 24L * 60 * 60;

template <typename Object, typename Result>
std::unique_ptr<Object, Result (*)(Object*)> own(Object* object, Result (*release)(Object*)) {
  if (object == nullptr) {
    throw Error(ExitCode::Failed, "OpenSSL cannot make a test certificate",
                "check that the temporary folder is writable");
  }
  return {object, release};
}

void addExtension(X509* certificate, int kind, const char* value) {
  const auto extension = own(X509V3_EXT_conf_nid(nullptr, nullptr, kind, value), X509_EXTENSION_free);
  X509_add_ext(certificate, extension.get(), -1);
}

}  // namespace

void writeLoopbackCertificate(const Path& certificateFile, const Path& keyFile) {
  const auto key = own(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto certificate = own(X509_new(), X509_free);
  X509_set_version(certificate.get(), X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate.get()), 1);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -secondsPerDay);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 7 * secondsPerDay);
  X509_set_pubkey(certificate.get(), key.get());

  // A name of its own lets several servers' certificates share one bundle.
  const std::string commonName = "mock-registry " + randomHex(8);
  X509_NAME* name = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(commonName.c_str()), -1, -1, 0);
  X509_set_issuer_name(certificate.get(), name);
  addExtension(certificate.get(), NID_subject_alt_name, "IP:127.0.0.1,DNS:localhost");
  addExtension(certificate.get(), NID_basic_constraints, "critical,CA:TRUE");
  X509_sign(certificate.get(), key.get(), EVP_sha256());

  PEM_write_bio_X509(own(BIO_new_file(certificateFile.string().c_str(), "w"), BIO_free).get(),
                     certificate.get());
  PEM_write_bio_PrivateKey(own(BIO_new_file(keyFile.string().c_str(), "w"), BIO_free).get(), key.get(),
                           nullptr, nullptr, 0, nullptr, nullptr);
}

}  // namespace skills::mock
