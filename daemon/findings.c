#include "daemon/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void vx_add_finding(struct vx_buf *findings, const char *document, const char *file,
                    const char *format, ...)
{
    char text[2 * VX_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct vx_finding finding = {0};
    snprintf(finding.document, sizeof finding.document, "%s", document);
    vx_error_set(&finding.what, VX_STORAGE, "%s", text);
    if (findings->size) {
        const struct vx_finding *last =
            VX_ITEMS(findings, struct vx_finding) + VX_COUNT(findings, finding) - 1;
        if (strcmp(last->document, document) == 0 &&
            strcmp(last->what.message, finding.what.message) == 0)
            return;
    }
    if (vx_buf_reserve(findings, sizeof finding) && (finding.file = strdup(file)))
        VX_ITEMS(findings, struct vx_finding)[VX_COUNT(findings, finding)] = finding;
    if (finding.file)
        findings->size += sizeof finding;
    else
        findings->failed = true;
}

void vx_findings_free(struct vx_buf *findings)
{
    for (size_t i = 0; i < VX_COUNT(findings, struct vx_finding); i++)
        free(VX_ITEMS(findings, struct vx_finding)[i].file);
    vx_buf_free(findings);
}
