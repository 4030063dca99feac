import { ImageUp } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { DEFAULT_TILE_SIZE, decodeImage } from "../../session/atlases.js";
import { useSession } from "../../session/session.js";
import { Button, Field, counted, messageOf, toast } from "../../ui/index.js";
import { FormDialog, NameField } from "../parts.js";
import { Picture } from "./picture.js";

interface Chosen { file: File; image: ImageBitmap }

const complain = (file: File) => (error: unknown) =>
  toast(`“${file.name}” cannot be an atlas: ${messageOf(error)}`, "error");

function drawSheet(pen: CanvasRenderingContext2D, image: ImageBitmap, tileSize: number): void {
  const { width, height } = image;
  const side = Math.max(width, height);
  pen.scale(1 / side, 1 / side);
  pen.translate((side - width) / 2, (side - height) / 2);
  pen.drawImage(image, 0, 0);
  // Finer lines would hide the image.
  if (!(side / tileSize <= 64 && tileSize > 0)) return;
  pen.fillStyle = "#fff9";
  for (let x = tileSize; x < width; x += tileSize) pen.fillRect(x, 0, side / 256, height);
  for (let y = tileSize; y < height; y += tileSize) pen.fillRect(0, y, width, side / 256);
}

interface AtlasDialogProps extends Chosen { onAdded: (id: string) => void; onClose: () => void }

function AtlasDialog({ file, image, onAdded, onClose }: AtlasDialogProps) {
  const { doc } = useSession();
  const largest = Math.min(image.width, image.height);
  const [typed, setTyped] = useState(String(Math.min(DEFAULT_TILE_SIZE, largest)));
  const tileSize = Number(typed);
  const [cols, rows] = [image.width, image.height].map((side) => (tileSize >= 1 ? Math.floor(side / tileSize) : 0));
  const add = async (id: string) => {
    const { hash } = await doc.uploadAsset(file);
    void doc.addBlockset({ id, asset: hash, tileSize, cols, rows });
    onAdded(id);
  };
  return (
    <FormDialog title="New atlas" action="Upload" onClose={onClose}
      onSubmit={({ name }) => void add(name).catch(complain(file))}>
      <div class="block-form">
        <Picture size={112} of={tileSize} draw={(pen) => drawSheet(pen, image, tileSize)} />
        <NameField initial={file.name.replace(/\.\w+$/, "")} />
        <Field label="Tile size in pixels"
          hint={`${image.width} × ${image.height} pixels, ${counted(cols * rows, "tile")}`}>
          <input type="number" required min={1} max={largest} value={typed}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)} />
        </Field>
      </div>
    </FormDialog>
  );
}

export function AtlasUpload({ onAdded }: { onAdded: (id: string) => void }) {
  const { readOnly } = useSession();
  const input = useRef<HTMLInputElement>(null);
  const [chosen, setChosen] = useState<Chosen>();
  const take = () => {
    const file = input.current!.files?.[0];
    // So that the same file can be chosen again.
    input.current!.value = "";
    if (file) decodeImage(file).then((image) => setChosen({ file, image }), complain(file));
  };
  return (
    <>
      <Button icon={ImageUp} disabled={readOnly.value} onClick={() => input.current!.click()}>Upload</Button>
      <input ref={input} type="file" hidden accept="image/png,image/jpeg,image/gif,image/webp" onChange={take} />
      {chosen && <AtlasDialog {...chosen} onAdded={onAdded} onClose={() => setChosen(undefined)} />}
    </>
  );
}
