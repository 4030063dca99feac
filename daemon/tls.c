#include "daemon/tls.h"

#include <unistd.h>

#include <openssl/err.h>

#include "storage/files.h"

/* For TLS 1.2: forward secrecy and AEAD, which is all that 1.3 has. */
#define CIPHERS "ECDHE+AESGCM:ECDHE+CHACHA20"

/* OpenSSL would ask on the terminal, and hold up the loop. */
static int refuse_passphrase(char *space, int size, int is_writing, void *was_asked)
{
    (void)is_writing;
    memset(space, 0, (size_t)size);
    *(bool *)was_asked = true;
    return -1;
}

static enum vx_code blame(struct vx_error *error, const char *path, const char *fault)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    return vx_fail(error, VX_STORAGE, "%s %s (%s)", path, fault, reason ? reason : "no reason");
}

static enum vx_code read_files(const struct vx_tls *tls, SSL_CTX *context, struct vx_error *error)
{
    if (access(tls->cert_path, R_OK) != 0)
        return vx_file_error(error, "read the certificate", tls->cert_path);
    if (access(tls->key_path, R_OK) != 0)
        return vx_file_error(error, "read the key", tls->key_path);
    bool was_asked = false;
    SSL_CTX_set_default_passwd_cb(context, refuse_passphrase);
    SSL_CTX_set_default_passwd_cb_userdata(context, &was_asked);
    /* With the key first, one that does not match fails only the check, whatever its type. */
    bool has_key = SSL_CTX_use_PrivateKey_file(context, tls->key_path, SSL_FILETYPE_PEM) == 1;
    bool has_chain = has_key && SSL_CTX_use_certificate_chain_file(context, tls->cert_path) == 1;
    SSL_CTX_set_default_passwd_cb_userdata(context, NULL);
    if (!has_key && was_asked)
        return vx_fail(error, VX_STORAGE, "the key %s must not have a passphrase", tls->key_path);
    if (!has_key)
        return blame(error, tls->key_path, "holds no private key in PEM form");
    if (!has_chain)
        return blame(error, tls->cert_path, "holds no usable certificate chain in PEM form");
    if (SSL_CTX_check_private_key(context) != 1)
        return vx_fail(error, VX_STORAGE, "the key %s does not match the first certificate in %s",
                       tls->key_path, tls->cert_path);
    return VX_OK;
}

/* A server may start with a certificate that is out of date, so that its admin can reach it. It
 * never takes one in exchange. */
static enum vx_code check_dates(const struct vx_tls *tls, const X509 *cert, struct vx_error *error)
{
    bool is_early = X509_cmp_current_time(X509_get0_notBefore(cert)) > 0;
    if (!is_early && X509_cmp_current_time(X509_get0_notAfter(cert)) > 0)
        return VX_OK;
    vx_error_set(error, VX_STORAGE, "the certificate %s %s", tls->cert_path,
                 is_early ? "is not valid yet" : "has expired");
    if (tls->loaded)
        return error->code;
    vx_log(VX_LOG_ERROR, "trouble", VX_LOG_TEXT("message", error->message));
    return VX_OK;
}

static enum vx_code load(void *context, struct vx_error *error)
{
    struct vx_tls *tls = context;
    ERR_clear_error();
    SSL_CTX *fresh = SSL_CTX_new(TLS_server_method());
    enum vx_code code = fresh ? read_files(tls, fresh, error) : vx_out_of_memory(error);
    if (code == VX_OK)
        code = check_dates(tls, SSL_CTX_get0_certificate(fresh), error);
    ERR_clear_error();
    if (code != VX_OK) {
        SSL_CTX_free(fresh);
        return code;
    }
    struct tm expiry = {0};
    ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(fresh)), &expiry);
    tls->expires_s = timegm(&expiry);
    SSL_CTX_free(tls->loaded);
    tls->loaded = fresh;
    return VX_OK;
}

enum vx_code vx_tls_load(struct vx_tls *tls, const struct vx_settings *settings,
                         struct vx_reload **reloads, struct vx_error *error)
{
    *tls = (struct vx_tls){settings->tls_cert, settings->tls_key,
                           .reload = {.what = "certificate", .run = load, .context = tls}};
    if (!tls->cert_path && !tls->key_path)
        return VX_OK;
    if (!tls->cert_path || !tls->key_path)
        return vx_fail(error, VX_INVALID, "TLS needs both --tls-cert and --tls-key");
    vx_reload_add(reloads, &tls->reload);
    return load(tls, error);
}

static int present_certificate(SSL *connection, void *context)
{
    SSL_CTX *loaded = ((struct vx_tls *)context)->loaded;
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(loaded, &chain);
    return SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(loaded),
                                SSL_CTX_get0_privatekey(loaded), chain, true);
}

bool vx_tls_configure(struct vx_tls *tls, SSL_CTX *context)
{
    SSL_CTX_set_cert_cb(context, present_certificate, tls);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    return SSL_CTX_set_cipher_list(context, CIPHERS) == 1 &&
           (SSL_CTX_get_min_proto_version(context) >= TLS1_2_VERSION ||
            SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) == 1);
}

void vx_tls_free(struct vx_tls *tls)
{
    SSL_CTX_free(tls->loaded);
}
