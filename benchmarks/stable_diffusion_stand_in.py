"""A small stand-in for Stable Diffusion's pretrained weights, and two effects bold enough for it."""

import cv2
import numpy as np
import torch
from PIL import Image
from stable_diffusion_models import random_pipeline, small

from dmf_plugins.publishing.scaffold import create_project
from dmf_plugins.stable_diffusion.model import Model
from dmf_plugins.stable_diffusion.training.loop import Example, FineTuner
from dmf_plugins.stable_diffusion.training.recipe import IMAGE_CONTROL
from dmf_plugins.stable_diffusion.training.records import Records

# Outline in a 200x100 picture, colour, and place on the face.
EFFECTS = {
    "blue-visor": (
        [(0, 20), (200, 20), (190, 80), (125, 90), (100, 65), (75, 90), (10, 80)],
        (20, 80, 255),
        'at = "between-eyes"\nwidth = 1.15',
    ),
    "gold-crown": (
        [(0, 0), (55, 50), (100, 0), (145, 50), (200, 0), (180, 100), (20, 100)],
        (255, 200, 0),
        'at = "hairline"\nwidth = 1.3\noffset = [0.0, -0.3, 0.1]',
    ),
}


def make_project(name, parent):
    outline, colour, place = EFFECTS[name]
    assets = create_project(name, parent) / "assets"
    art = cv2.fillPoly(np.zeros((100, 200, 4), np.uint8), [np.array(outline)], (*colour, 255))
    Image.fromarray(art).save(assets / "art.png")
    (assets / "pack.toml").write_text(f'format = 1\n[[sticker]]\nfile = "art.png"\nglow = 1.0\n{place}\n')


def pretrain(dataset, output, vae_steps, unet_steps):
    """It sees the dataset's sources alone, so it knows faces and no effect. CLIP stays random."""
    faces = list({record.source.tobytes(): record.source for record in Records(dataset)}.values())
    pipeline = random_pipeline(small(32))
    _train_vae(pipeline.vae, torch.from_numpy(np.stack(faces)).permute(0, 3, 1, 2) / 127.5 - 1, vae_steps)
    model = Model(
        "", pipeline.scheduler, pipeline.tokenizer, pipeline.text_encoder, pipeline.vae, pipeline.unet
    )
    examples = [Example(face, prompt) for face in faces for prompt in ("a photo of a person", "")]
    recipe = IMAGE_CONTROL.but(
        steps=unet_steps, batch_size=8, learning_rate=2e-3, decay=True, mixed_precision="no"
    )
    FineTuner(recipe).fit(model, examples, checkpoint := output.with_suffix(".checkpoint"), lambda *_: None)
    pipeline.save_pretrained(output)
    checkpoint.unlink()


def _train_vae(vae, faces, steps):
    optimiser = torch.optim.AdamW(vae.parameters(), 3e-3, (0.9, 0.95), fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in range(steps):
        batch = faces[torch.randint(len(faces), (3,))].clone()
        for picture in batch[:2]:  # a real VAE knows every colour
            for top, left, height, width in torch.randint(4, 48, (2, 4)).tolist():
                picture[:, top : top + height // 2, left : left + width] = (torch.randn(3, 1, 1) * 1.2).clamp(
                    -1, 1
                )
        spread = vae.encode(batch).latent_dist
        # Left to itself so short a run settles on two latent channels. Its hues are still off with this.
        colours = (spread.mean[:, :3] - torch.nn.functional.avg_pool2d(batch, 4)).abs().mean()
        decoded = vae.decode(spread.mean + 0.02 * torch.randn_like(spread.mean)).sample
        loss = (decoded - batch).abs().mean() + 0.3 * colours + 0.01 * (spread.logvar + 8).abs().mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(vae.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    with torch.no_grad():
        vae.register_to_config(scaling_factor=1 / vae.encode(faces[:64]).latent_dist.mode().std().item())
