/* JollyPixel's world JSON. The input is the file. */
#include "fuzz.h"
#include "porter.h"

static void run(struct vx_str input)
{
    porter_start();
    porter_import("in.json", input);
    if (input.size % 4 == 0)
        porter_export("out.json");
    porter_end();
}

#define VOXELS                                                                                     \
    "'palette':[{'block':1,'transform':0},{'block':65537,'transform':5}],'chunks':["               \
    "{'at':[0,0,0],'cells':[0,15,15],'runs':[2,1,1,2],'partners':{'cells':[0],'runs':[1,2]}},"     \
    "{'at':[-1,0,1],'runs':[60,0,4,1]}]"
#define TILE "{'col':1,'row':0,'blocksetId':'s','tilesetId':'s'}"

static const char *const texts[] = {
    "{'version':4,'chunkSize':4,'layers':[{'id':'a','name':'\\u00e9\\'','rank':'V','visible':true,"
    "'compositing':'replace','position':{'x':1,'y':2,'z':-3},'properties':{'p':[1.5e0]}," VOXELS
    "}],'templates':[{'id':'t','name':'t','pivot':{'x':0,'y':0,'z':0},'chunkSize':4," VOXELS "}]}",
    "{'version':4,'chunkSize':16,'layers':[],'objectLayers':[{'name':'o','visible':false,"
    "'objects':[{'id':'i','name':'n','x':0.5,'y':2,'z':0}]}],'blocksets':[{'id':'s','slot':1,"
    "'src':'data:image/png;base64,AAAA','tileSize':16},{'id':'u','src':'u.png'}],'blocks':[{'id':"
    "65537,'name':'b','defaultTexture':" TILE
    ",'faceTextures':{'top':{'col':0,'row':0,'blocksetId':null,'tilesetId':'s'}}}],"
    "'materialGroups':[{'id':'m'}],'blendGroups':[{'id':'g','width':3}]}",
    "{ 'version': 1, 'chunkSize': 16, 'tilesets': [{'id':'s','src':'s.png','tileSize':8}], "
    "'layers': [{'id':'a','name':'a','order':1,'opacity':0.5,'offset':{'x':1,'y':0,'z':0},"
    "'voxels':{'0,-1,2':{'block':1,'transform':3},'17,0,0':{'block':2,'transform':0}}},"
    "{'name':'b','order':0,'voxels':{}}] }",
};

static void make_seeds(void)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct vx_buf seed = {0};
        print(&seed, "%s", texts[i]);
        sow(&seed);
    }
}

const struct target target = {run, make_seeds, .takes_scripts = true};
