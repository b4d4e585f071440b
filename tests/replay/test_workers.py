from concurrent.futures import ThreadPoolExecutor

from monitor.replay.runs import Replayed
from monitor.replay.workers import Input, share_out


def test_large_files_start_first_and_results_keep_their_order(tmp_path):
    inputs = [Input(str(tmp_path / str(number))) for number in range(100)]
    (tmp_path / "40").write_bytes(bytes(2**20))
    (tmp_path / "99").write_bytes(bytes(2**21))
    started = []

    def work(item):
        started.append(item)
        return Replayed(path=item.path)

    with ThreadPoolExecutor(1) as pool:
        results = list(share_out(pool, 1, work, inputs))

    assert started[:3] == [inputs[99], inputs[40], inputs[0]]
    assert [result.path for result in results] == [item.path for item in inputs]
