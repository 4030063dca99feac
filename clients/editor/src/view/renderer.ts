import { WebGLRenderer } from "three";

function isSoftware(gl: WebGLRenderingContext | WebGL2RenderingContext): boolean {
  const names = gl.getExtension("WEBGL_debug_renderer_info");
  return !!names && /SwiftShader|llvmpipe|Basic Render/.test(String(gl.getParameter(names.UNMASKED_RENDERER_WEBGL)));
}

/** Without a graphics card, smooth edges would double the time of a frame. With one, a second try costs little. */
export function createRenderer(): WebGLRenderer {
  const plain = new WebGLRenderer();
  if (isSoftware(plain.getContext())) return plain;
  destroyRenderer(plain);
  return new WebGLRenderer({ antialias: true });
}

/** Browsers allow only a few contexts at a time, and would not free this one until it is collected. */
export function destroyRenderer(renderer: WebGLRenderer): void {
  renderer.dispose();
  renderer.forceContextLoss();
}
