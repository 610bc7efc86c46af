from fillerdet.cli import main

main()
