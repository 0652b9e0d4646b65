"""Which settings matter for cmhp: the example in docs/analysis.md."""

from studies import rerun, save

from abm.experiments import figures


def main():
    save(figures.importance(rerun("sensitivity").runs), "importance")


if __name__ == "__main__":
    main()
