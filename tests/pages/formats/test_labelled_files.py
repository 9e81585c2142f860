from tests.support.documents_bench import TARGETS, labelled_files, read_file, scores
from tests.support.reference import reference


def test_the_labelled_pdfs_and_office_files_keep_their_order_headings_and_tables():
    bench = reference("bench")
    files = list(labelled_files(bench))
    predictions = {truth["id"]: read_file(truth, body).markdown for truth, body in files}
    report = scores(bench, [truth for truth, _ in files], predictions)
    for group, measure, least, most in TARGETS:
        assert least <= report[group][measure] <= most, (group, measure)
