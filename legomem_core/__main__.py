from legomem_core.cli.main import main

main(prog_name="legomem")
