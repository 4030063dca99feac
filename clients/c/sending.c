/* What the application gives the server. */
#include <stdio.h>

#include "client.h"

static enum voxsync_code begin(struct voxsync_client *client, struct voxsync_error *error)
{
    vx_arena_reset(&client->arena);
    return vxc_pass_on(&client->failure, error);
}

static enum voxsync_code submit(struct voxsync_client *client, const struct vx_value *commands,
                                uint64_t tag, struct voxsync_error *error)
{
    struct vx_error fault;
    VXC_TRY(
        vxc_tell(vx_replica_submit(client->replica, commands, vx_str(client->group), tag, &fault),
                 &fault, error));
    /* The application may show the edit, and crash, before it polls again. */
    if (!client->is_calling_back)
        vxc_save(client);
    return VOXSYNC_OK;
}

enum voxsync_code voxsync_submit(struct voxsync_client *client, const char *commands, uint64_t tag,
                                 struct voxsync_error *error)
{
    struct vx_value value;
    VXC_TRY(begin(client, error));
    VXC_TRY(vxc_parse_commands(commands, &client->arena, &value, error));
    return submit(client, &value, tag, error);
}

enum voxsync_code voxsync_set_voxel(struct voxsync_client *client, const char *layer,
                                    struct voxsync_point position, uint32_t block,
                                    unsigned transform, uint64_t tag, struct voxsync_error *error)
{
    VXC_TRY(begin(client, error));
    VXC_TRY(vxc_check_name(layer, "layer id", error));
    struct vx_value items[] = {vx_value_text(layer),        vx_value_number(position.x),
                               vx_value_number(position.y), vx_value_number(position.z),
                               vx_value_number(block),      vx_value_number(transform)};
    struct vx_value shorthand = {VX_ARRAY, sizeof items / sizeof *items, .items = items};
    return submit(client, &(struct vx_value){VX_ARRAY, 1, .items = &shorthand}, tag, error);
}

enum voxsync_code voxsync_group(struct voxsync_client *client, const char *group,
                                struct voxsync_error *error)
{
    if (group)
        VXC_TRY(vxc_check_name(group, "group", error));
    snprintf(client->group, sizeof client->group, "%s", group ? group : "");
    return VOXSYNC_OK;
}

enum voxsync_code voxsync_request(struct voxsync_client *client, const char *method,
                                  const char *params, uint64_t tag, struct voxsync_error *error)
{
    struct vx_value value;
    struct vx_error fault;
    VXC_TRY(begin(client, error));
    VXC_TRY(vxc_check_name(method, "method", error));
    VXC_TRY(vxc_parse_object(params, "params", &client->arena, &value, error));
    VXC_TRY(vxc_tell(vx_replica_request(client->replica, vx_str(method), &value, tag, &fault),
                     &fault, error));
    client->requests_queued++;
    return VOXSYNC_OK;
}

enum voxsync_code voxsync_set_presence(struct voxsync_client *client, const char *state,
                                       struct voxsync_error *error)
{
    struct vx_value value;
    struct vx_error fault;
    VXC_TRY(begin(client, error));
    VXC_TRY(vxc_parse_object(state, "presence", &client->arena, &value, error));
    return vxc_tell(vx_replica_set_presence(client->replica, &value, &fault), &fault, error);
}

enum voxsync_code voxsync_set_token(struct voxsync_client *client, const char *token,
                                    struct voxsync_error *error)
{
    enum voxsync_code code = token ? vxc_check_token(token, error) : VOXSYNC_OK;
    vx_replica_set_token(client->replica, vx_str(token && code == VOXSYNC_OK ? token : ""));
    return code;
}
