"""Made-up texts and pictures whose groups are known."""

import numpy as np
import pytest

from untaught.core.extras import has_extra

needs_text = pytest.mark.skipif(not has_extra("text"), reason="the text extra is not installed")
needs_images = pytest.mark.skipif(not has_extra("images"), reason="the images extra is not installed")

ENGLISH = (
    "goal striker league keeper penalty referee stadium coach tackle season winger trophy",
    "oven flour butter dough recipe sugar whisk pastry yeast simmer garlic sauce",
    "planet orbit rocket comet galaxy telescope lunar gravity launch nebula crater solar",
    "the and of with people thing place good long small old great",
)
RUSSIAN = (
    "футбол вратарь стадион тренер команда турнир судья пенальти",
    "тесто масло рецепт сахар духовка чеснок соус пирог",
    "планета орбита ракета комета галактика телескоп спутник кратер",
    "на не что это люди место большой новый",
)
CHINESE = (
    "足球 比赛 教练 球队 冠军 裁判 进球 联赛",
    "面粉 烤箱 食谱 黄油 大蒜 酱油 蛋糕 厨房",
    "行星 轨道 火箭 彗星 银河 卫星 月亮 宇宙",
    "我们 今天 这个 他们 非常 已经",
)
THAI = (
    "ฟุตบอล สนามกีฬา ผู้รักษาประตู การแข่งขัน นักเตะ กรรมการ",
    "อาหาร กระเทียม น้ำตาล เตาอบ ขนมปัง ห้องครัว",
    "ดาวเคราะห์ วงโคจร จรวด ดาวหาง อวกาศ ดวงจันทร์",
    "และ ของ วันนี้ พวกเรา มาก",
)


def stories(n=150, length=30, words=ENGLISH, space=" ", seed=0):
    """Texts on three topics, half of whose words belong to none, and each one's topic."""
    rng, topics = np.random.default_rng(seed), np.arange(n) % 3
    pools = [(words[topic] + " " + words[-1]).split() for topic in topics]
    return [space.join(rng.choice(pool, length)) for pool in pools], topics


def draw(kind, seed, size=64):
    """A red disc, blue stripes or a green chequerboard, each a little different."""
    from PIL import Image

    rng, (y, x) = np.random.default_rng(seed), np.indices((size, size)) / size
    a, b, c = rng.uniform(0.4, 0.6, 3)
    masks = np.hypot(x - a, y - b) < c / 2, (x * 10 * c + a) % 1 < 0.5, (x * 8 * a // 1 + y * 8 * a // 1) % 2 == 0
    colour = ([200, 30, 30], [30, 30, 200], [30, 140, 30])[kind] + rng.integers(-25, 25, 3)
    return Image.fromarray(np.where(masks[kind][..., None], colour, 255).astype(np.uint8))
