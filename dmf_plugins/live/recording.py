"""A video file, played at its own pace."""

from contextlib import ExitStack, closing

from dmf_plugins.live.clocks import Pace
from dmf_plugins.live.interfaces import Outgoing
from dmf_plugins.live.threads import Crew, Handover
from dmf_plugins.media.demuxing import decodable_sound, open_video
from dmf_plugins.media.timeline import TICKS_PER_SECOND
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.reader import VideoSource


class Recording:
    skipped = 0

    def __init__(self, video: VideoSource) -> None:
        self._video, self._files = video, ExitStack()
        self.name, self.rate = video.path.name, video.rate
        self.picture, self.origin = video.picture, video.origin
        # Sound is read apart from the picture, since a file may store the two a second apart.
        self._container = self._files.enter_context(open_video(video.path))
        self.sound = next(iter(decodable_sound(self._container)), None)
        self.sound_tracks = len(self._container.streams.audio)

    def play(self, crew: Crew, frames: Handover[VideoFrame], sound: Outgoing) -> None:
        pace = Pace(crew.stopping)

        def play_picture() -> None:
            with closing(self._video.frames()) as decoded:
                for count, frame in enumerate(decoded):
                    if not pace.wait_for(frame.time):
                        return
                    frames.put(frame, replacing=VideoFrame)
                    if not count:  # the first frame sets the pace
                        crew.start(play_sound)
            pace.wait_for((frame.ticks + frame.duration) / TICKS_PER_SECOND)
            frames.close()

        def play_sound() -> None:
            for packet in self._video.packets(self._container, [self.sound] if self.sound else []):
                if not pace.wait_for(float((packet.pts or 0) * packet.time_base - self.origin)):
                    return
                sound.put(packet)

        crew.start(play_picture)

    def close(self) -> None:
        self._files.close()
